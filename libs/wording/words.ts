import type { Conflict } from '#libs/configuration/merge';

export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? '' : 's'}`;
}

/** In UTC, to the second. */
export function shortTime(time: string): string {
  return time.replace(/\.\d+Z$/, 'Z');
}

/** Such as `skills › refunds › instructions, line 3`. */
export function placeOfConflict({ field, path, line }: Conflict): string {
  return `${[field, ...path].join(' › ')}${line === null ? '' : `, line ${line}`}`;
}

/** "awaiting-approval" and "AwaitingApproval" are both "Awaiting approval". */
export function sentence(word: string): string {
  const spaced = word.replace(/-|(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase();
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** The end of an id, which is its random part. */
export const shortId = (id: string): string => id.slice(-8);

export function isShortId(text: unknown): text is string {
  return typeof text === 'string' && /^[\da-f]{8}$/i.test(text);
}
