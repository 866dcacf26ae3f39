import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { wordsOf } from '#libs/wording/events';
import { shortTime } from '#libs/wording/words';
import { cyan, dim, yellow } from '../../base/output/style.js';
import type { Naming } from '../../base/people.js';

export function eventLine(event: LoggedEvent, named: Naming = (member) => member): string {
  const { position, time, actor, via, signedIn, type, data } = event.entry;
  const { details, note } = wordsOf(event);
  const about = [data.agent, note === undefined ? details : `${details} "${note}"`].filter(Boolean);
  const who = `${named(actor)}${via ? ` via ${via}` : ''}${signedIn ? ', signed in' : ''}`;
  const columns = [yellow(String(position).padStart(5)), dim(shortTime(time)), who.padEnd(10), cyan(type.padEnd(18))];
  return [...columns, about.join(': ')].join('  ');
}
