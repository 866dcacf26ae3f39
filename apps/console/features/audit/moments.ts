import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { DataOf, EventType } from '#libs/domain/kernel/event';
import { type Pages, usePages, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import type { Hue } from '../../base/ui/notice.js';
import { count, sentence, shortId } from '../../base/ui/words.js';

export interface Moment {
  position: number;
  time: string;
  actor: string;
  text: string;
  /** What its actor wrote about it. */
  note?: string;
  hue: Hue;
}

const activated = (revision: number): string => `Activated revision ${revision}`;
const rolledBack = (revision: number): string => `Rolled back to revision ${revision}`;

/** An event that has no entry here is named by its type. */
const TEXTS: { [Type in EventType]?: (data: DataOf<Type>) => string } = {
  DraftForked: ({ revision, from }) => `Forked draft ${revision} from revision ${from}`,
  DraftEdited: ({ revision }) => `Edited draft ${revision}`,
  DraftEditsDiscarded: ({ revision }) => `Discarded edits of draft ${revision}`,
  DraftAbandoned: ({ revision }) => `Abandoned draft ${revision}`,
  RevisionSaved: ({ revision, version }) => `Saved revision ${revision}, version ${version}`,
  RevisionApproved: ({ revision }) => `Approved revision ${revision}`,
  RevisionActivated: ({ revision }) => activated(revision),
  RevisionRolledBack: ({ revision, evidence }) => `${rolledBack(revision)}${evidence ? ", on a guard's evidence" : ''}`,
  AgentPromoted: ({ revision }) => `Went live on revision ${revision}`,
  AgentStopped: ({ interrupted }) => `Stopped, interrupting ${count(interrupted, 'run')}`,
  SettingsChanged: ({ settings }) => `Changed ${Object.keys(settings).map(sentence).join(', ').toLowerCase()}`,
  TriggerDisabled: ({ queue }) => (queue ? `Switched off the trigger on ${queue}` : 'Switched off a trigger'),
  ToolCalled: ({ tool, handling }) => `Called ${tool ?? 'an unlisted tool'} (${handling})`,
  RunRequested: ({ run }) => `Requested run ${shortId(run)}`,
  RunStarted: ({ run, revision }) => `Started run ${shortId(run)} on revision ${revision}`,
  RunFinished: ({ run, outcome }) => `Run ${shortId(run)} ${outcome}`,
};

const HUES: Partial<Record<EventType, Hue>> = {
  RevisionActivated: 'good',
  AgentPromoted: 'good',
  RevisionRolledBack: 'danger',
  AgentStopped: 'danger',
  AgentPaused: 'warning',
  TriggerDisabled: 'warning',
  AgentReturnedToDryRun: 'info',
};

function momentOf({ entry: { position, time, actor, type, data, seals }, content }: LoggedEvent): Moment {
  const describe = TEXTS[type as EventType] as ((data: object) => string) | undefined;
  const written = content.note?.value as { name?: string; reason?: string } | undefined;
  const note = seals.note && !written ? 'Its note was erased or is withheld' : (written?.reason ?? written?.name);
  const text = describe?.(data) ?? sentence(type);
  return { position, time, actor, text, note, hue: HUES[type as EventType] ?? 'neutral' };
}

/** Latest first. A role that may not read the log still sees each activation and rollback. */
export function useMoments(agent: string, everything: boolean): Pages<Moment> {
  const readsLog = useMay('readLog');
  const only = everything ? undefined : 'changes';
  const events = usePages('listEvents', readsLog && { agent, only, order: 'desc', limit: 100 });
  const series = useRead('getEvaluationSeries', !readsLog && { agent, buckets: 1 });
  if (readsLog) return { ...events, data: events.data?.map(momentOf) };
  const data = series.data?.activations.toReversed().map(({ position, time, by, revision, rollback }): Moment => ({
    position,
    time,
    actor: by,
    text: rollback ? rolledBack(revision) : activated(revision),
    hue: rollback ? 'danger' : 'good',
  }));
  return { ...series, data, loadingMore: false };
}
