const OPENING = /^\s*(?:<(think|thinking|thought)>|\[THINK\])/;
/** A tag after a space or a quote, in the middle of a line, is one that the answer talks about. */
const LONE_CLOSING = /(?<![ `'"(])<\/think>|<\/think>(?=\r?\n)/;
const STARTS_AS_DATA = /^\s*(\{|\[|```)/;

/** Takes off the thinking that a server left at the start of the text. Thinking that never ends leaves nothing. */
export function withoutThinking(text: string): string {
  let rest = text;
  for (let opening = OPENING.exec(rest); opening; opening = OPENING.exec(rest)) {
    const closing = opening[1] ? `</${opening[1]}>` : '[/THINK]';
    const end = rest.indexOf(closing);
    rest = end < 0 ? '' : rest.slice(end + closing.length).trimStart();
  }
  if (rest !== text || STARTS_AS_DATA.test(text)) return rest;

  // Some chat templates write the opening tag themselves.
  const closing = LONE_CLOSING.exec(text);
  if (!closing || text.lastIndexOf('<think>', closing.index) >= 0) return text;
  return text.slice(closing.index + closing[0].length).trimStart();
}
