import { fullPath } from '#libs/api/address';
import { routes } from '#libs/api/routes';
import type { Schedule as ShownSchedule } from '#libs/api/routes/scheduling/schedules';
import type * as api from '#libs/api/routes/scheduling/triggers';
import type { TriggerEffects } from '#libs/api/routes/wiring';
import { takesOurSecret } from '#libs/configuration/webhook-schemes';
import { type Sealable, type SealableFields, sealed, wasErased } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { revivableUnder } from '#libs/domain/releases/orphaned-triggers';
import { activeRevision } from '#libs/domain/revisions/state';
import type { Schedule } from '#libs/domain/scheduling/schedule-state';
import { caseTriggerOf, type Trigger } from '#libs/domain/scheduling/trigger-state';
import { presentLabels } from '#projections/runs/present-labels';

export function presentSchedule({
  settings,
  input,
  labels,
  next,
  lastRun,
  ...wired
}: Schedule): Sealable<ShownSchedule> {
  return {
    ...wired,
    ...settings,
    input: sealed(input),
    ...presentLabels(labels),
    nextTick: next,
    lastRun: lastRun ?? null,
  };
}

export function presentTrigger(
  publicUrl: string | undefined,
  workspace: string,
  trigger: Trigger,
): SealableFields<api.Trigger> {
  const { intake, scheme = 'standard', secret, disabled, labels, ...wired } = trigger;
  const needsSecret = secret?.encrypted ? wasErased(secret.encrypted) : !takesOurSecret(scheme);
  const path = fullPath(routes.deliverWebhook)
    .replace('{workspace}', encodeURIComponent(workspace))
    .replace('{trigger}', wired.id);
  return {
    ...wired,
    ...(intake
      ? { kind: 'case', ...intake }
      : { kind: 'webhook', path, url: publicUrl && publicUrl + path, scheme, needsSecret, ...presentLabels(labels) }),
    enabled: !disabled,
    disabled: disabled
      ? { reason: disabled.reason, revision: disabled.revision ?? null, by: disabled.by, at: disabled.at }
      : null,
  };
}

/** What a command that may have changed the active revision means for the agent's triggers. */
export function presentTriggerEffects(
  { state, command }: { state: RecordReader; command: string },
  agent: string,
): TriggerEffects {
  const trigger = caseTriggerOf(state, agent);
  return {
    triggersDisabled: trigger?.disabled?.command === command ? [trigger.id] : [],
    triggersToEnable: trigger && revivableUnder(state, activeRevision(state, agent)) ? [trigger.id] : [],
  };
}
