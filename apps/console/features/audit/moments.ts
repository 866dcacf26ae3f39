import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { EventType } from '#libs/domain/kernel/event';
import { wordsOf } from '#libs/wording/events';
import { type Pages, usePages, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import type { Hue } from '../../base/ui/notice.js';
import { shortId } from '../../base/ui/words.js';

/** One command. */
export interface Moment {
  /** Of its first event that is listed. */
  position: number;
  time: string;
  actor: string;
  text: string;
  /** What its actor wrote about it. */
  note?: string;
  hue: Hue;
}

const HUES: Partial<Record<EventType, Hue>> = {
  RevisionActivated: 'good',
  AgentPromoted: 'good',
  RevisionRolledBack: 'danger',
  RolloutStarted: 'info',
  RolloutAdvanced: 'info',
  RolloutEnded: 'warning',
  AgentStopped: 'danger',
  AgentPaused: 'warning',
  TriggerDisabled: 'warning',
  AgentReturnedToDryRun: 'info',
};

const MOST_TOLD = 4;
const IDS = /\b[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}\b/g;

function momentOf(event: LoggedEvent): Moment {
  const { position, time, actor, type, seals } = event.entry;
  const { verb, details, note } = wordsOf(event);
  return {
    position,
    time,
    actor,
    text: `${verb} ${details.replace(IDS, shortId)}`.trimEnd(),
    note: seals.note && !event.content.note ? 'Its note was erased or is withheld' : note,
    hue: HUES[type as EventType] ?? 'neutral',
  };
}

/** What one command did is one moment, since nobody ever saw a part of it. */
function momentsOf(latestFirst: LoggedEvent[]): Moment[] {
  return [...Map.groupBy(latestFirst, ({ entry }) => entry.command).values()].map((events) => {
    const parts = events.map(momentOf).reverse();
    const telling =
      parts.find(({ hue }) => hue === 'good' || hue === 'danger') ??
      parts.find(({ hue }) => hue !== 'neutral') ??
      parts[0]!;
    const text = parts.slice(0, MOST_TOLD).map((part) => part.text);
    if (parts.length > MOST_TOLD) text.push(`${parts.length - MOST_TOLD} more`);
    return {
      ...telling,
      position: parts[0]!.position,
      text: text.join(' · '),
      note: telling.note ?? parts.find(({ note }) => note)?.note,
    };
  });
}

/** Latest first. A role that may not read the log still sees each activation and rollback. */
export function useMoments(agent: string, everything: boolean): Pages<Moment> {
  const readsLog = useMay('readLog');
  const only = everything ? undefined : 'changes';
  const events = usePages('listEvents', readsLog && { agent, only, order: 'desc', limit: 100 });
  const series = useRead('getEvaluationSeries', !readsLog && { agent, buckets: 1 });
  if (readsLog) return { ...events, data: events.data && momentsOf(events.data) };
  const data = series.data?.activations.toReversed().map(({ position, time, by, revision, rollback }): Moment => ({
    position,
    time,
    actor: by,
    text: `${rollback ? 'Rolled back to' : 'Activated'} revision ${revision}`,
    hue: rollback ? 'danger' : 'good',
  }));
  return { ...series, data, loadingMore: false };
}
