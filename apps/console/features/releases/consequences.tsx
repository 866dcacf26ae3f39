import { CalendarClock, Inbox, type LucideIcon, Pin, Split, Zap, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Preview } from '#libs/api/routes/releases/activation';
import { useAll } from '../../base/api/queries.js';
import { localTime } from '../../base/ui/time.js';
import { count } from '../../base/ui/words.js';

/** What switches over, and what does not. */
export function Consequences({
  agent,
  preview,
  rollsOut,
}: {
  agent: string;
  preview: Preview;
  rollsOut?: boolean;
}): ReactNode {
  const { revision, runsInFlight, waitingRuns, waitingCases, nextTicks } = preview;
  const triggers = useAll('listTriggers', { agent }).data;
  const named = (id: string): string => {
    const queue = triggers?.find((trigger) => trigger.id === id)?.queue;
    return queue ? `The trigger on ${queue}` : 'A trigger';
  };
  const line = (Icon: LucideIcon, text: string, warns = false): ReactNode => (
    <li key={text} className={warns ? 'with-icon ink-warning' : 'with-icon'}>
      <Icon /> {text}
    </li>
  );
  const waiting = [waitingCases > 0 && count(waitingCases, 'case'), waitingRuns > 0 && count(waitingRuns, 'run')]
    .filter(Boolean)
    .join(' and ');

  if (rollsOut)
    return (
      <ul className="stack tight">
        {line(Split, `Revision ${revision} is frozen, and becomes active after the last phase.`)}
        {preview.triggersDisabled.map((id) => line(ZapOff, `${named(id)} will then be switched off.`, true))}
      </ul>
    );
  return (
    <ul className="stack tight">
      {line(Zap, `Every run that starts from now on uses revision ${revision}.`)}
      {runsInFlight.length > 0 && line(Pin, `${count(runsInFlight.length, 'run')} in flight will finish as begun.`)}
      {waiting && line(Inbox, `${waiting}, now waiting, will meet revision ${revision}.`)}
      {nextTicks[0] && line(CalendarClock, `The next scheduled run is at ${localTime(nextTicks[0].time)}.`)}
      {preview.triggersDisabled.map((id) =>
        line(ZapOff, `${named(id)} will be switched off, since this revision does not consume that queue.`, true),
      )}
      {preview.triggersStayingOff.map((id) =>
        line(ZapOff, `${named(id)} stays off until somebody enables it, under Wiring.`, true),
      )}
    </ul>
  );
}
