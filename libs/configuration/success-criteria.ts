const TITLE = /^(?:\d+[.)] )?success criteria$/i;
const FENCE = /^\s*(`{3,}|~{3,})/;
const HEADING = /^ {0,3}(#{1,6})(?:\s|$)/;
const UNDERLINE = /^ {0,3}(=+|-{3,})$/;
const ITEM = /^(\s*)(?:[-*+•]|\d{1,9}[.)])\s+(?:\[[ xX]\]\s+)?/;

/** A title that is a plain or a bold line ranks below every heading. */
const LABEL_LEVEL = 7;

interface Line {
  text: string;
  /** Of a heading. */
  level?: number;
}

/** The items of the instructions' "Success criteria" section, or its paragraphs if it has no list. */
export function successCriteria(instructions: string): string[] {
  if (!/success\s+criteria/i.test(instructions)) return [];
  const lines = proseOf(instructions);
  const start = lines.findIndex(
    ({ text }) => TITLE.test(text.replace(/[^\p{L}\p{N}.)]+/gu, ' ').trim()) && !ITEM.test(text),
  );
  if (start < 0) return [];
  const level = lines[start]?.level ?? LABEL_LEVEL;
  const end = lines.findIndex((line, at) => at > start && line.level !== undefined && line.level <= level);
  const section = lines.slice(start + 1, end < 0 ? undefined : end).map((line) => (line.level ? '' : line.text));

  // Nothing marks the end of what stands under a label, so that is one list or one paragraph.
  const [items, paragraphs] = [itemsOf(section, level === LABEL_LEVEL), paragraphsOf(section)];
  const found = items.length > 0 ? items : paragraphs.slice(0, level === LABEL_LEVEL ? 1 : undefined);
  return [...new Set(found.map((text) => text.replace(/\s+/g, ' ').trim()))].filter((text) => text !== '');
}

/** The lines outside code blocks. */
function proseOf(markdown: string): Line[] {
  const lines: Line[] = [];
  let fence: string | undefined;
  for (const text of markdown.split(/\r\n?|\n/).map((line) => line.trimEnd())) {
    const mark = FENCE.exec(text)?.[1];
    const above = lines.at(-1);
    if (fence !== undefined) fence = mark?.startsWith(fence) ? undefined : fence;
    else if (mark !== undefined) fence = mark;
    else if (!UNDERLINE.test(text)) lines.push({ text, level: HEADING.exec(text)?.[1]?.length });
    else {
      if (above && /^\S/.test(above.text) && !ITEM.test(above.text)) above.level ??= text.includes('=') ? 1 : 2;
      lines.push({ text: '' });
    }
  }
  return lines;
}

/** Wrapped lines and nested items belong to the item above them. */
function itemsOf(section: string[], firstListOnly: boolean): string[] {
  const items: string[][] = [];
  let open: { indent: number; lines: string[] } | undefined;
  for (const [at, text] of section.entries()) {
    if (text === '') continue;
    const item = ITEM.exec(text);
    const indent = text.length - text.trimStart().length;
    if (item && !(open && indent >= open.indent + 2)) {
      open = { indent, lines: [text.slice(item[0].length)] };
      items.push(open.lines);
    } else if (open && (indent > open.indent || (section[at - 1] !== '' && !/:\W{0,3}$/.test(text))))
      open.lines.push(text);
    else if (firstListOnly && (open || (at > 0 && section.slice(0, at).some((line) => line !== '')))) break;
    else open = undefined;
  }
  return items.map((lines) => lines.join(' '));
}

function paragraphsOf(section: string[]): string[] {
  return section
    .join('\n')
    .split(/\n{2,}/)
    .filter((text) => text.trim() !== '');
}
