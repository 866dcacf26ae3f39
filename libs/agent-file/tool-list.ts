/** How many more parentheses the text opens than it closes. */
export function openParentheses(text: string): number {
  return text.split('(').length - text.split(')').length;
}

/** Splits at commas outside parentheses, so `Bash(a, b)` stays whole. Undefined if a parenthesis stays open. */
export function splitAtCommas(line: string): string[] | undefined {
  const items: string[] = [];
  let open = 0;
  for (const piece of line.split(',')) {
    items.push(open > 0 ? `${items.pop()},${piece}` : piece);
    open = Math.max(0, open + openParentheses(piece));
  }
  return open > 0 ? undefined : items.map((item) => item.trim()).filter((item) => item !== '');
}
