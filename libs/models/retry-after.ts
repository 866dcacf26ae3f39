/** A wait is passed to timers, which fire at once when it is too long for them. */
const LONGEST_WAIT_MS = 86_400_000;

function askedWait(headers: Record<string, string | undefined>): number {
  const { 'retry-after-ms': milliseconds = '', 'retry-after': after = '', date = '' } = headers;
  const number = /^\d+(\.\d+)?$/;
  if (number.test(milliseconds)) return Number(milliseconds);
  if (number.test(after)) return Number(after) * 1000;
  // Date.parse finds a date in nearly anything, such as "-5"; an HTTP date begins with its weekday.
  if (!/^[A-Z][a-z]{2}/.test(after)) return NaN;
  // By the provider's own clock where it gives one, since ours may differ.
  return Date.parse(after) - (Date.parse(date) || Date.now());
}

/** The wait that an answer's headers, named in lower case, ask for. */
export function retryAfterMs(headers: Record<string, string | undefined>): number | undefined {
  const wait = askedWait(headers);
  return Number.isNaN(wait) ? undefined : Math.min(Math.max(Math.ceil(wait), 0), LONGEST_WAIT_MS);
}
