import type { AttentionItem } from '#libs/api/routes/attention';
import type { Caller } from '#libs/domain/access/caller';
import type { Agent } from '#libs/domain/agents/state';
import { holdOf } from '#libs/domain/releases/rollout-standing';
import { currentPhase, type Rollout, rolloutOf } from '#libs/domain/releases/rollout-state';
import { activeRevision } from '#libs/domain/revisions/state';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { presentRollout } from '#projections/releases/present-rollout';
import { revisionsOfAgent } from '#projections/revisions/projection';

type Found = Pick<AttentionItem, 'id' | 'agent' | 'summary' | 'since'>;

function found(views: Snapshot, caller: Caller, rollout: Rollout, since: string): Found {
  const { agent, candidate } = rollout;
  const summary = `Rollout of revision ${candidate}: ${presentRollout(views, rollout, caller).verdict as string}`;
  return { id: String(candidate), agent, summary, since };
}

/** Every phase begins with no data, and a pause is somebody's own doing. */
export function waitingRollout(views: Snapshot, caller: Caller, { name }: Agent): Found | undefined {
  const rollout = rolloutOf(views, name)!;
  const hold = holdOf(views, rollout);
  const { runs, minutes } = currentPhase(rollout);
  const waits = hold ? hold !== 'no-data' && hold !== 'paused' : (runs ?? minutes) === undefined;
  return waits ? found(views, caller, rollout, rollout.began.at(-1)!.at) : undefined;
}

/** One that stopped by itself, until somebody has gone on to another draft or revision. */
export function stoppedRollout(views: Snapshot, caller: Caller, { name }: Agent): Found | undefined {
  const rollout = rolloutOf(views, name)!;
  const { end } = rollout;
  if (!end?.evidence) return undefined;
  const [newest] = views.list(revisionsOfAgent, { where: { agent: name }, descending: true, limit: 1 });
  const isPast = [newest!.record.createdAt, activeRevision(views, name).activation!.at].some((at) => at > end.at);
  return isPast ? undefined : found(views, caller, rollout, end.at);
}
