import { InvalidArgumentError, Option } from 'commander';
import { Time } from '#libs/api/fields';
import { Name } from '#libs/configuration/names';
import { UsageError } from './errors.js';

export function integerFrom(least: number, most = Number.MAX_SAFE_INTEGER): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= least && Number(text) <= most) return Number(text);
    const range = most === Number.MAX_SAFE_INTEGER ? `${least} or more` : `${least} to ${most}`;
    throw new InvalidArgumentError(`Expected a whole number, ${range}.`);
  };
}

export const positiveInteger = integerFrom(1);

export function validName(text: string): string {
  const { data, error } = Name.safeParse(text);
  if (error) throw new InvalidArgumentError(`${error.issues[0]?.message}.`);
  return data;
}

export function someText(text: string): string {
  if (text.trim() === '') throw new InvalidArgumentError('It must not be empty.');
  return text;
}

const SECONDS_IN = { s: 1, m: 60, h: 3600, d: 86_400, w: 604_800 };

function timeOrSpan(direction: 1 | -1, timeOfDay: string): (text: string) => string {
  return (text) => {
    const [, amount, unit] = /^(\d{1,5})([smhdw])$/.exec(text) ?? [];
    if (unit !== undefined) {
      const seconds = Number(amount) * SECONDS_IN[unit as keyof typeof SECONDS_IN];
      return new Date(Date.now() + direction * seconds * 1000).toISOString();
    }
    const { data } = Time.safeParse(/^\d{4}-\d\d-\d\d$/.test(text) ? `${text}T${timeOfDay}Z` : text);
    if (data !== undefined) return data;
    throw new InvalidArgumentError('Expected a time such as 2027-01-04T09:30:00Z, a date, or a span such as 2h or 7d.');
  };
}

const END_OF_DAY = '23:59:59.999';

/** Each takes an RFC 3339 time, a span from now, or a date. A bound includes the whole of its date, in UTC. */
export const pastTime = timeOrSpan(-1, '00:00:00');
export const untilTime = timeOrSpan(-1, END_OF_DAY);
export const futureTime = timeOrSpan(1, END_OF_DAY);

/** For a command that takes its agent as an argument or as --agent. */
export function oneAgent(argument: string | undefined, flag: string | undefined): string | undefined {
  if (argument === undefined || flag === undefined || argument === flag) return argument ?? flag;
  throw new UsageError(`Name one agent, and not both ${argument} and ${flag}.`);
}

export interface AsOf {
  asOf?: number | string;
}

export function endedSinceOption(): Option {
  const description = 'runs that ended at or after a time, a date, or a span ago such as 2h';
  return new Option('--since <when>', description).argParser(pastTime);
}

export function endedUntilOption(): Option {
  return new Option('--until <when>', 'runs that ended at or before that').argParser(untilTime);
}

export function asOfOption(): Option {
  return new Option(
    '--as-of <when>',
    'as of a position in the log, a time, the end of a date, or a span ago such as 2h',
  ).argParser((text) => (/^\d+$/.test(text) ? integerFrom(0)(text) : untilTime(text)));
}
