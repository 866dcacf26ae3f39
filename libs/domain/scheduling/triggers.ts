import { faultAt } from '#libs/configuration/faults';
import { takesOurSecret } from '#libs/configuration/webhook-schemes';
import { findAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import { type HashedLabels, isAnyGiven, relabel, sealLabels } from '../kernel/labels.js';
import { invalidField, Refusal, refusalOf } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { findQueue } from '../queues/state.js';
import { activeRevision } from '../revisions/state.js';
import type { Intake, Scheme, TriggerKind } from './trigger-events.js';
import { caseTriggerOf, consumes, deliveredRuns, schemeOf, type Trigger, triggers } from './trigger-state.js';
import { requireFresh } from './wiring.js';

/** A secret that the sender made or was given. */
export interface OwnSecret {
  text: string;
  encryptFor(trigger: string): string;
}

interface NewTrigger extends Partial<Intake> {
  kind: TriggerKind;
  scheme?: Scheme;
  secret?: OwnSecret;
  labels?: HashedLabels;
}

/** Returns the trigger's id. A webhook may lack its secret, since some senders show that only once they have the address. */
export function* createTrigger(
  context: Context,
  agent: string,
  { kind, scheme, secret, labels, ...intake }: NewTrigger,
): Decision<string> {
  const { state, newId } = context;
  findAgent(state, agent);
  const trigger = newId();
  if (kind === 'webhook') {
    requireNoIntake(intake);
    const credential = secret && sealSecret(context, trigger, scheme ?? 'standard', secret);
    const { hashes, seals } = sealLabels(context, labels);
    yield {
      type: 'TriggerCreated',
      data: { trigger, agent, kind, scheme, labels: hashes },
      seals: { credential, ...seals },
    };
    return trigger;
  }
  if (scheme ?? secret)
    throw new Refusal('invalid', '`scheme` and `secret` belong to a webhook. Leave them out for a case trigger.');
  requireNoLabels(labels);
  const { queue, inDryRun = false } = intake;
  if (queue === undefined) throw invalidField('queue', 'a case trigger names the queue that it takes from');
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
  context: Context,
  current: Trigger,
  { enabled = !current.disabled, labels, ...wanted }: Partial<Intake> & { enabled?: boolean; labels?: HashedLabels },
  read?: number,
): Decision {
  requireFresh(current, 'trigger', read);
  const { id: trigger, agent, intake } = current;
  if (intake) {
    requireNoLabels(labels);
    const { queue = intake.queue, inDryRun = intake.inDryRun } = wanted;
    if (enabled || queue !== intake.queue) requireConsumed(context.state, agent, queue);
    if (queue !== intake.queue || inDryRun !== intake.inDryRun)
      yield { type: 'TriggerChanged', data: { trigger, agent, queue, inDryRun } };
  } else requireNoIntake(wanted);
  if (isAnyGiven(labels)) {
    const { hashes, seals } = relabel(context, current.labels, labels);
    yield { type: 'TriggerLabelled', data: { trigger, agent, labels: hashes }, seals };
  }
  if (enabled && current.disabled) yield { type: 'TriggerEnabled', data: { trigger, agent } };
  if (!enabled && !current.disabled) yield { type: 'TriggerDisabled', data: { trigger, agent, reason: 'requested' } };
}

export function* rotateSecret(context: Context, current: Trigger, secret?: OwnSecret, graceSeconds = 0): Decision {
  const { id: trigger, agent } = current;
  if (!current.secret) throw new Refusal('invalid', `Trigger ${trigger} takes cases. Only a webhook has a secret.`);
  const scheme = schemeOf(current);
  if (!secret && !takesOurSecret(scheme))
    throw invalidSecret(`The sender makes the secret of a ${scheme} webhook. Give the one that it shows`);
  const credential = secret && sealSecret(context, trigger, scheme, secret);
  yield { type: 'TriggerSecretRotated', data: { trigger, agent, graceSeconds }, seals: { credential } };
}

function sealSecret({ seal }: Context, trigger: string, scheme: Scheme, secret: OwnSecret): Seal {
  if (scheme === 'standard' && !/^(whsec_)?[A-Za-z0-9+/]{8,}={0,2}$/.test(secret.text))
    throw invalidSecret('Standard Webhooks has "whsec_" and then base64. For another sender, name its scheme');
  return seal(secret.encryptFor(trigger));
}

function invalidSecret(message: string): Refusal {
  return refusalOf('invalid', [faultAt(['secret'], message)]);
}

export function* removeTrigger(current: Trigger, read?: number): Decision {
  requireFresh(current, 'trigger', read);
  yield { type: 'TriggerRemoved', data: { trigger: current.id, agent: current.agent } };
}

export interface Delivery {
  trigger: string;
  id: string;
  hash: string;
  /** The hash of what was signed, where that leaves out the id. */
  signed?: string;
  input: unknown;
  labels?: HashedLabels;
}

/** Returns the delivery's run, which for a repeat is the first one's. */
export function* deliver(context: Context, { trigger, id, hash, signed, input, labels }: Delivery): Decision<string> {
  const { state, seal } = context;
  const seen = state.get(deliveredRuns, [trigger, signed ?? hash]);
  if (seen !== undefined) return seen;
  const { agent, disabled } = recorded(state, triggers, [trigger]);
  const first = state.get(deliveredRuns, [trigger, hash]);
  if (disabled && !first)
    throw new Refusal('trigger-disabled', 'This webhook is disabled. Send the delivery again once it is enabled.');
  const run = first ?? context.newId();
  // A retry that is signed anew goes on record too, or a copy of it would pass under another id.
  yield {
    type: 'DeliveryAccepted',
    data: { trigger, agent, run, delivery: hash, signed, repeat: first !== undefined },
    seals: { delivery: seal(id) },
  };
  if (first) return first;
  const { hashes, seals } = sealLabels(context, labels);
  yield {
    type: 'RunRequested',
    data: { run, agent, source: 'webhook', trigger, labels: hashes },
    seals: { input: sealIfGiven(context, input), ...seals },
  };
  return run;
}

function requireNoIntake({ queue, inDryRun }: Partial<Intake>): void {
  if (queue === undefined && inDryRun === undefined) return;
  throw new Refusal('invalid', '`queue` and `inDryRun` belong to a case trigger. Leave them out for a webhook.');
}

function requireNoLabels(labels: HashedLabels | undefined): void {
  if (isAnyGiven(labels))
    throw new Refusal(
      'invalid',
      'A run takes its labels and variables from its case. Leave them out for a case trigger.',
    );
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
