import type { Preview } from '#libs/api/routes/releases/activation';
import type { Provenance, Revision, RevisionSummary } from '#libs/api/routes/revisions/revisions';
import type { TriedBefore } from '#libs/api/routes/trials';
import type { TriggerEffects } from '#libs/api/routes/wiring';
import { trialText } from '#libs/wording/trials';
import { count, shortTime } from '#libs/wording/words';
import { differenceLines } from '../../base/output/difference.js';
import { section } from '../../base/output/sections.js';
import { cyan, dim, green, yellow } from '../../base/output/style.js';
import type { Naming } from '../../base/people.js';

export function stateOf({ state, abandoned, outdated, approvedBy }: RevisionSummary): string {
  if (state === 'active') return green(state);
  if (state === 'candidate') return cyan(state);
  if (state === 'inactive') return state;
  if (abandoned) return dim('abandoned');
  return yellow(['draft', outdated && 'outdated', approvedBy && 'approved'].filter(Boolean).join(', '));
}

export function commitOf(provenance: Provenance | null): string | undefined {
  if (!provenance) return undefined;
  return `${provenance.commit.slice(0, 7)}${provenance.dirty ? ' (with uncommitted changes)' : ''} ${provenance.subject}`;
}

export function previewLines(preview: Preview): string[] {
  const {
    revision,
    runsInFlight,
    waitingRuns,
    waitingCases,
    rollingOut,
    nextTicks: [tick],
  } = preview;
  const pinnedTo = [...new Set(runsInFlight.map((run) => run.revision))].join(', ');
  const effects = [
    ...(rollingOut
      ? [yellow(`This ${rollingOut === revision ? 'completes' : 'ends'} the rollout of revision ${rollingOut}.`)]
      : []),
    ...(runsInFlight.length > 0
      ? [`${count(runsInFlight.length, 'run')} in flight will stay on revision ${pinnedTo}.`]
      : []),
    ...(waitingRuns > 0 ? [`${count(waitingRuns, 'waiting run')} will start on revision ${revision}.`] : []),
    ...(waitingCases > 0 ? [`${count(waitingCases, 'waiting case')} will meet revision ${revision}.`] : []),
    ...(tick ? [`The next tick, at ${shortTime(tick.time)}, will run revision ${revision}.`] : []),
    ...preview.triggersDisabled.map((id) =>
      yellow(`Trigger ${id} will be disabled, since revision ${revision} does not consume its queue.`),
    ),
    ...preview.triggersStayingOff.map((id) => `Trigger ${id} will stay off.`),
  ];
  return [...differenceLines(preview), ...(effects.length > 0 ? ['', ...effects] : [])];
}

export function triedLines({ trials, trialRequired }: TriedBefore, named: Naming): string[] {
  return section('Trials', [
    ...trials.map((trial) => `${dim(trial.id)}  ${trial.verdict ?? 'running'}: ${trialText(trial, named)}`),
    ...(trialRequired ? [yellow(`A release needs a trial that passed. ${trialRequired}`)] : []),
  ]);
}

export function triggerLines(agent: string, { triggersDisabled, triggersToEnable }: TriggerEffects): string[] {
  return [
    ...triggersDisabled.map((id) => yellow(`Trigger ${id} is now off, and takes no more cases.`)),
    ...triggersToEnable.map((id) =>
      yellow(`The case trigger is still off. To enable it: revline triggers enable ${agent} ${id}`),
    ),
  ];
}

export async function fileLines({ agent, config }: Revision): Promise<string[]> {
  if (config === null) return ['Its configuration was erased.'];
  const { writeAgentFile } = await import('#libs/agent-file/write');
  return writeAgentFile(agent, config).trimEnd().split('\n');
}
