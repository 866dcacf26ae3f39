import type { Decision } from '../kernel/decision.js';
import type { RecordReader } from '../kernel/state.js';
import { findVersion, type Revision } from '../revisions/state.js';
import { type CaseTrigger, caseTriggerOf, consumes } from '../scheduling/trigger-state.js';

/** The enabled trigger that would fire into nothing if the agent consumed only these queues. */
export function orphanedUnless(state: RecordReader, agent: string, queues: string[]): CaseTrigger | undefined {
  const trigger = caseTriggerOf(state, agent);
  return trigger && !trigger.disabled && !queues.includes(trigger.intake.queue) ? trigger : undefined;
}

export function orphanedBy(state: RecordReader, revision: Revision): CaseTrigger | undefined {
  return orphanedUnless(state, revision.agent, findVersion(state, revision).manifest.queues);
}

/** The trigger that an activation disabled, and that a member could enable with this revision active. */
export function revivableUnder(state: RecordReader, revision: Revision): CaseTrigger | undefined {
  const trigger = caseTriggerOf(state, revision.agent);
  if (trigger?.disabled?.reason !== 'queue-not-consumed') return undefined;
  return consumes(state, revision, trigger.intake.queue) ? trigger : undefined;
}

/** Follows every change of the active revision. */
export function* disableOrphanedTrigger(state: RecordReader, active: Revision): Decision {
  const orphan = orphanedBy(state, active);
  if (!orphan) return;
  const { id: trigger, agent, intake } = orphan;
  yield {
    type: 'TriggerDisabled',
    data: { trigger, agent, reason: 'queue-not-consumed', queue: intake.queue, revision: active.number },
  };
}
