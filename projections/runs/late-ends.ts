import type { Run } from '#libs/domain/runs/state';

/** A run that is on the log within this long of its end is found by its position. */
export const PROMPT_MILLISECONDS = 2000;

/** A later one is filed under the least of these delays that covers its own. The last is longer than the calendar. */
const DELAYS = Array.from({ length: 14 }, (_, power) => 8 ** (power + 4));

/** It sorts by the delay, and then by the end. */
function lateEnd(delay: number, endedAt: string): string {
  return `${delay.toString(16)} ${endedAt}`;
}

export function lateEndOf({ source, finishedAt = '', requestedAt }: Run): string | undefined {
  if (source !== 'reported') return undefined;
  const late = Date.parse(requestedAt) - Date.parse(finishedAt);
  return late > PROMPT_MILLISECONDS
    ? lateEnd(
        DELAYS.findIndex((delay) => delay >= late),
        finishedAt,
      )
    : undefined;
}

/**
 * Where the runs are that ended in a window and were reported after it. Each ended within its delay of the window's
 * end, so earlier history is never read.
 */
export function lateEndsWithin(since: string, until: string): [least: string, most: string][] {
  return DELAYS.map((milliseconds, delay) => {
    const earliest = new Date(Date.parse(until) - milliseconds).toISOString();
    return [lateEnd(delay, earliest > since ? earliest : since), lateEnd(delay, until)];
  });
}
