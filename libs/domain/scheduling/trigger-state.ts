import type { Fold } from '../kernel/fold.js';
import { labelsOf, type SealedLabels } from '../kernel/labels.js';
import { timeOn } from '../kernel/log-clock.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, type Records, table, update } from '../kernel/state.js';
import { findVersion, type Revision } from '../revisions/state.js';
import type { DisableReason, Intake, Scheme, triggerEvents } from './trigger-events.js';
import { findWired, type Wired } from './wiring.js';

/** The sender's own, or else one that follows from the command. */
export interface Secret {
  command: string;
  encrypted?: Seal;
}

export interface Trigger extends Wired {
  /** Only a case trigger has it. */
  intake?: Intake;
  /** Only a webhook has these. */
  scheme?: Scheme;
  labels?: SealedLabels;
  secret?: Secret & { previous?: Secret };
  disabled?: { reason: DisableReason; revision?: number; by: string; at: string; command: string };
}

export type CaseTrigger = Trigger & { intake: Intake };

export const triggers = table<[id: string], Trigger>('triggers');
export const caseTriggerIds = table<[agent: string], string>('case_trigger_ids');
/** The agents whose case triggers name a queue, enabled or not, in the order in which they came to. */
export const takers = table<[queue: string], string[]>('takers');
/** By the hash of a delivery's id, and by that of what was signed where that leaves out the id. */
export const deliveredRuns = table<[trigger: string, delivery: string], string>('delivered_runs');

function change(state: Records, id: string, changes: Partial<Trigger>): void {
  update(state, triggers, [id], { ...changes, version: recorded(state, triggers, [id]).version + 1 });
}

function moveTaker(state: Records, agent: string, from: string | undefined, to: string | undefined): void {
  if (from === to) return;
  if (from !== undefined)
    state.put(
      takers,
      [from],
      recorded(state, takers, [from]).filter((name) => name !== agent),
    );
  if (to !== undefined) state.put(takers, [to], [...(state.get(takers, [to]) ?? []), agent]);
}

export const triggerFold: Fold<keyof typeof triggerEvents> = {
  TriggerCreated(
    state,
    { data: { trigger: id, agent, queue, inDryRun = false, scheme, labels }, seals, actor, time, command },
  ) {
    const own =
      queue === undefined
        ? { scheme, labels: labelsOf({ data: { labels }, seals }), secret: { command, encrypted: seals.credential } }
        : { intake: { queue, inDryRun } };
    state.put(triggers, [id], { id, agent, version: 1, createdBy: actor, createdAt: time, ...own });
    if (queue !== undefined) state.put(caseTriggerIds, [agent], id);
    moveTaker(state, agent, undefined, queue);
  },
  TriggerChanged(state, { data: { trigger, agent, queue, inDryRun } }) {
    moveTaker(state, agent, recorded(state, triggers, [trigger]).intake?.queue, queue);
    change(state, trigger, { intake: { queue, inDryRun } });
  },
  TriggerLabelled: (state, event) => change(state, event.data.trigger, { labels: labelsOf(event) }),
  TriggerDisabled(state, { data: { trigger, reason, revision }, actor: by, time: at, command }) {
    change(state, trigger, { disabled: { reason, revision, by, at, command } });
  },
  TriggerEnabled: (state, { data }) => change(state, data.trigger, { disabled: undefined }),
  TriggerSecretRotated(state, { data: { trigger, graceSeconds }, seals, command }) {
    const { secret } = recorded(state, triggers, [trigger]);
    const previous = secret && graceSeconds > 0 ? { command: secret.command, encrypted: secret.encrypted } : undefined;
    change(state, trigger, { secret: { command, encrypted: seals.credential, previous } });
  },
  TriggerRemoved(state, { data: { trigger, agent } }) {
    const { intake } = recorded(state, triggers, [trigger]);
    if (intake) state.delete(caseTriggerIds, [agent]);
    moveTaker(state, agent, intake?.queue, undefined);
    state.delete(triggers, [trigger]);
  },
  DeliveryAccepted(state, { data: { trigger, delivery, signed, run } }) {
    state.put(deliveredRuns, [trigger, delivery], run);
    if (signed !== undefined) state.put(deliveredRuns, [trigger, signed], run);
  },
};

/** In elapsed time, so that a wrong clock cannot keep an old secret alive. */
const graceEnds = table<[trigger: string], number>('grace_ends');

export const graceFold: Fold = {
  TriggerSecretRotated: (state, { data }) =>
    state.put(graceEnds, [data.trigger], timeOn(state, 'elapsed') + data.graceSeconds * 1000),
};

export function findTrigger(state: RecordReader, { agent, trigger }: { agent: string; trigger: string }): Trigger {
  return findWired(state, triggers, 'trigger', { agent, id: trigger });
}

export function caseTriggerOf(state: RecordReader, agent: string): CaseTrigger | undefined {
  const id = state.get(caseTriggerIds, [agent]);
  return id === undefined ? undefined : (state.get(triggers, [id]) as CaseTrigger);
}

export function consumes(state: RecordReader, revision: Revision, queue: string): boolean {
  return findVersion(state, revision).manifest.queues.includes(queue);
}

export function schemeOf(trigger: Trigger | undefined): Scheme {
  return trigger?.scheme ?? 'standard';
}

/** The secrets that a webhook accepts at a time. None where there is no such webhook. */
export function acceptedSecrets(state: RecordReader, id: string, now: number): Secret[] {
  const secret = state.get(triggers, [id])?.secret;
  if (!secret) return [];
  const inGrace = timeOn(state, 'elapsed', now) < (state.get(graceEnds, [id]) ?? 0);
  return secret.previous && inGrace ? [secret, secret.previous] : [secret];
}
