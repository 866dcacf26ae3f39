import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../decision.js';
import { findQueue } from '../queues/state.js';
import { Refusal } from '../refusal.js';
import { activeRevision } from '../revisions/state.js';
import { type RecordReader, recorded } from '../state.js';
import { requireFresh } from '../wiring.js';
import type { Intake, TriggerKind } from './events.js';
import { caseTriggerOf, consumes, deliveredRuns, type Trigger, triggers } from './state.js';

/** Returns the trigger's id. */
export function* createTrigger(
  { state, newId }: Context,
  agent: string,
  { kind, ...intake }: { kind: TriggerKind } & Partial<Intake>,
): Decision<string> {
  findAgent(state, agent);
  const trigger = newId();
  if (kind === 'webhook') {
    requireNoIntake(intake);
    yield { type: 'TriggerCreated', data: { trigger, agent, kind } };
    return trigger;
  }
  const { queue, inDryRun = false } = intake;
  if (queue === undefined) throw new Refusal('invalid', 'queue: a case trigger names the queue that it takes from.');
  const existing = caseTriggerOf(state, agent);
  if (existing) {
    throw new Refusal(
      'case-trigger-exists',
      `An agent has at most one case trigger, and "${agent}" has ${existing.id}. Change or remove that one.`,
    );
  }
  requireConsumed(state, agent, queue);
  yield { type: 'TriggerCreated', data: { trigger, agent, kind, queue, inDryRun } };
  return trigger;
}

export function* changeTrigger(
  { state }: Context,
  current: Trigger,
  { enabled = !current.disabled, ...wanted }: Partial<Intake> & { enabled?: boolean },
  read?: number,
): Decision {
  requireFresh(current, 'trigger', read);
  const { id: trigger, agent, intake } = current;
  if (intake) {
    const { queue = intake.queue, inDryRun = intake.inDryRun } = wanted;
    if (enabled || queue !== intake.queue) requireConsumed(state, agent, queue);
    if (queue !== intake.queue || inDryRun !== intake.inDryRun)
      yield { type: 'TriggerChanged', data: { trigger, agent, queue, inDryRun } };
  } else requireNoIntake(wanted);
  if (enabled && current.disabled) yield { type: 'TriggerEnabled', data: { trigger, agent } };
  if (!enabled && !current.disabled) yield { type: 'TriggerDisabled', data: { trigger, agent, reason: 'requested' } };
}

export function* rotateSecret({ id: trigger, agent, secret }: Trigger, graceSeconds = 0): Decision {
  if (!secret) throw new Refusal('invalid', `Trigger ${trigger} takes cases. Only a webhook has a secret.`);
  yield { type: 'TriggerSecretRotated', data: { trigger, agent, graceSeconds } };
}

export function* removeTrigger(current: Trigger, read?: number): Decision {
  requireFresh(current, 'trigger', read);
  yield { type: 'TriggerRemoved', data: { trigger: current.id, agent: current.agent } };
}

export interface Delivery {
  id: string;
  hash: string;
  input: unknown;
}

/** Returns the delivery's run, which for a repeat is the first one's. */
export function* deliver(context: Context, trigger: string, delivery: Delivery): Decision<string> {
  const { state, seal } = context;
  const earlier = state.get(deliveredRuns, [trigger, delivery.hash]);
  if (earlier !== undefined) return earlier;
  const { agent, disabled } = recorded(state, triggers, [trigger]);
  if (disabled)
    throw new Refusal('trigger-disabled', 'This webhook is disabled. Send the delivery again once it is enabled.');
  const run = context.newId();
  yield {
    type: 'DeliveryAccepted',
    data: { trigger, agent, run, delivery: delivery.hash },
    seals: { delivery: seal(delivery.id) },
  };
  yield {
    type: 'RunRequested',
    data: { run, agent, source: 'webhook', trigger },
    seals: { input: sealIfGiven(context, delivery.input) },
  };
  return run;
}

function requireNoIntake({ queue, inDryRun }: Partial<Intake>): void {
  if (queue === undefined && inDryRun === undefined) return;
  throw new Refusal('invalid', '`queue` and `inDryRun` belong to a case trigger. Leave them out for a webhook.');
}

function requireConsumed(state: RecordReader, agent: string, queue: string): void {
  const active = activeRevision(state, agent);
  if (consumes(state, active, queue)) return;
  findQueue(state, queue);
  throw new Refusal(
    'queue-not-consumed',
    `Revision ${active.number}, the active one of "${agent}", does not consume the queue "${queue}". Activate a revision that lists it under \`queues\` first.`,
  );
}
