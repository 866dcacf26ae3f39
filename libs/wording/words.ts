export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** In UTC, to the second. */
export function shortTime(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z');
}
