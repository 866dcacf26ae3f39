// The split of a rollout, worked out again from the salt and each run's unit.
import { hash } from 'node:crypto';
import type { Entry } from '#libs/domain/kernel/event';
import { Fault, must } from './fault.js';

export interface Split {
  id: string;
  salt: string;
  control: number;
  candidate: number;
  planned: number[];
  /** Those that have begun. */
  phases: { position: number; percent: number }[];
}

export interface Assignments {
  /** Recomputed, and found right. */
  checked: number;
  /** Not recomputed, since the export lacks the conversation. */
  erased: number;
}

/** What a run's entry says of its arm. */
interface Claimed {
  run: string;
  revision: number;
  rollout?: { id: string; phase: number };
}

/** A run's conversation, or else its id. Undefined if it had a conversation that cannot be read. */
export function unitOf(
  entry: Entry<'RunRequested' | 'RunReported'>,
  content: Record<string, unknown>,
): string | undefined {
  if (!('conversation' in entry.seals)) return entry.data.run;
  return (content.conversation as { value?: string } | undefined)?.value;
}

export function splitFrom({ data, position }: Entry<'RolloutStarted'>): Split {
  const planned = data.phases.map(({ percent }) => percent);
  const [percent] = planned;
  must(
    percent && planned.every((each, at) => each >= (planned[at - 1] ?? 0)),
    "The rollout's share falls, or it has none.",
  );
  const { rollout: id, salt, control, revision: candidate } = data;
  return { id, salt, control, candidate, planned, phases: [{ position, percent }] };
}

export function runningAs(split: Split | undefined, { data }: Entry<'RolloutAdvanced' | 'RolloutEnded'>): Split {
  must(split?.id === data.rollout && split.candidate === data.revision, `Rollout ${data.rollout} was not running.`);
  return split;
}

export function advance(split: Split | undefined, event: Entry<'RolloutAdvanced'>): void {
  const { phases, planned } = runningAs(split, event);
  const { phase, percent } = event.data;
  must(
    phase === phases.length + 1 && percent === planned[phases.length],
    'This is not the next phase that was planned.',
  );
  phases.push({ position: event.position, percent });
}

function revisionFor({ salt, phases, candidate, control }: Split, phase: number, unit: string): number {
  const bucket = parseInt(hash('sha256', `${salt}:${unit}`).slice(0, 8), 16) % 10_000;
  return bucket < 100 * phases[phase - 1]!.percent ? candidate : control;
}

function checkArm(tally: Assignments, split: Split | undefined, phase: number, run: Claimed, unit?: string): void {
  if (!split || run.rollout?.id !== split.id || phase === 0 || run.rollout.phase !== phase)
    throw new Fault(`Run ${run.run} is counted in a rollout or a phase that was not running.`);
  const allowed = unit === undefined ? [split.control, split.candidate] : [revisionFor(split, phase, unit)];
  if (!allowed.includes(run.revision))
    throw new Fault(
      `Run ${run.run} is on the wrong arm: its unit gives revision ${allowed.join(' or ')}, not ${run.revision}.`,
    );
  tally[unit === undefined ? 'erased' : 'checked']++;
}

/** For a run that the server assigned. */
export function checkAssigned(tally: Assignments, split: Split | undefined, run: Claimed, unit?: string): void {
  checkArm(tally, split, split?.phases.length ?? 0, run, unit);
}

/** An application may use the wrong arm. The log is at fault only if it counts such a run, or leaves out another. */
export function checkReported(
  tally: Assignments,
  split: Split | undefined,
  { data, position: arrival }: Entry<'RunReported'>,
  unit?: string,
): void {
  const { position = -1 } = data;
  const phase = position < arrival ? (split?.phases.filter((each) => each.position <= position).length ?? 0) : 0;
  must((data.counted === true) === (data.rollout !== undefined), 'A reported run is counted, but in no rollout.');
  if (data.counted) return checkArm(tally, split, phase, data, unit);
  if (split && phase > 0 && unit !== undefined && revisionFor(split, phase, unit) === data.revision)
    throw new Fault(`Run ${data.run} was on its right arm, and is left out of the rollout.`);
}
