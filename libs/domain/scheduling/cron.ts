import { Cron } from 'croner';
import { Refusal } from '../kernel/refusal.js';

export interface Timetable {
  cron: string;
  timeZone: string;
}

const MOST_REMEMBERED = 2000;

/** Counting costs a search for each tick, and a year of seconds would stall the writer. */
export const MOST_TICKS_COUNTED = 100;

/** A search in a zone is slow, and many schedules ask the same question in the same second. */
function remembered<Value>(known: Map<string, Value>, key: string, find: () => Value, most = MOST_REMEMBERED): Value {
  if (!known.has(key)) {
    if (known.size >= most) known.clear();
    known.set(key, find());
  }
  return known.get(key) as Value;
}

/** croner keeps a table of years with each line, so these are large. */
const MOST_PARSED = 100;
const parsed = new Map<string, Cron>();
const nextTicks = new Map<string, number | undefined>();

/** The first tick later than a time, in milliseconds since 1970. Undefined if there will be none. */
export function tickAfter({ cron, timeZone }: Timetable, time: number): number | undefined {
  const key = `${timeZone} ${cron}`;
  const second = Math.floor(time / 1000);
  return remembered(nextTicks, `${key} ${second}`, () =>
    // By croner's default, only a single time of day is safe from a change of the clocks, and "30 2,14" is not.
    remembered(parsed, key, () => new Cron(cron, { timezone: timeZone, fixedTimeRule: 'no-wildcard' }), MOST_PARSED)
      .nextRun(new Date(second * 1000))
      ?.getTime(),
  );
}

export function ticksAfter(timetable: Timetable, time: number, most: number, before = Infinity): number[] {
  const ticks: number[] = [];
  let tick = tickAfter(timetable, time);
  for (; tick !== undefined && tick < before && ticks.length < most; tick = tickAfter(timetable, tick))
    ticks.push(tick);
  return ticks;
}

/** The last tick up to `now`, given an earlier one. It halves the time between them, however many ticks that holds. */
export function latestTick(timetable: Timetable, known: number, now: number): number {
  let [latest, high] = [known, now];
  for (let from = known; high - latest >= 1000; from = Math.floor((latest + high) / 2)) {
    const tick = tickAfter(timetable, from) ?? Infinity;
    if (tick <= now) latest = tick;
    else high = from;
  }
  return latest;
}

/** Refuses a timetable that is malformed, or has no tick after the time. */
export function firstTick(timetable: Timetable, time: number): number {
  const { cron, timeZone } = timetable;
  const invalid = (field: keyof Timetable, message: string): Refusal =>
    new Refusal('invalid', `${field}: ${message}.`, { errors: [{ path: field, message }] });
  if (!isZone(timeZone))
    throw invalid('timeZone', `${JSON.stringify(timeZone)} is not an IANA time zone, such as Europe/Berlin or UTC`);
  // croner would take a date for a single tick.
  if (!/^(@\w+|[^\s:]+( [^\s:]+){4,5})$/.test(cron))
    throw invalid('cron', 'Expected five fields, such as "0 9 * * MON-FRI", or six that begin with seconds');
  let tick: number | undefined;
  try {
    tick = tickAfter(timetable, time);
  } catch (error) {
    throw invalid('cron', (error as Error).message.replace(/^CronPattern: |\.$/g, ''));
  }
  if (tick === undefined) throw invalid('cron', `"${cron}" can never fire, since no date matches it`);
  return tick;
}

const zones = new Map<string, boolean>();

function isZone(timeZone: string): boolean {
  return remembered(zones, timeZone, () => {
    try {
      // Newer runtimes also take an offset, which a node on an older one could not read.
      return /^[a-z]/i.test(new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone);
    } catch {
      return false;
    }
  });
}
