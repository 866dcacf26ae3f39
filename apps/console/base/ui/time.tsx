import type { ReactNode } from 'react';

const MOMENT = {
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  hourCycle: 'h23',
  timeZoneName: 'short',
} as const;
const THIS_YEAR = new Intl.DateTimeFormat(undefined, { ...MOMENT, second: '2-digit' });
const OTHER_YEAR = new Intl.DateTimeFormat(undefined, { ...MOMENT, year: 'numeric' });

export function localTime(time: string | number): string {
  const date = new Date(time);
  return (date.getFullYear() === new Date().getFullYear() ? THIS_YEAR : OTHER_YEAR).format(date);
}

/** Local and absolute, since "2 hours ago" cannot be matched with another system's log. UTC is its tooltip. */
export function Time({ at }: { at: string }): ReactNode {
  return (
    <time dateTime={at} title={at}>
      {localTime(at)}
    </time>
  );
}
