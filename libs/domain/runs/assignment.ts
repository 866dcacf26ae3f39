import { findAgent, type Split } from '../agents/state.js';
import type { Context } from '../kernel/decision.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, type StateReader } from '../kernel/state.js';
import { cases } from '../queues/state.js';
import { pendingCases } from '../queues/waiting.js';
import { findRevision, findVersion } from '../revisions/state.js';
import { bucketOf } from './bucket.js';
import type { InRollout } from './events.js';
import { isProduction, type Run, runs } from './state.js';
import { laneName, laneOf, waitingRuns } from './waiting.js';

const OPENED_AT_ONCE = 200;

function meetsCandidate({ salt, phases }: Split, phase: number, unit: string): boolean {
  return bucketOf(salt, unit) < 100 * phases[phase - 1]!.percent;
}

function mayMeet(state: RecordReader, run: Run, { candidate }: Split): boolean {
  if (run.case === undefined) return isProduction(run);
  const { queues } = findVersion(state, findRevision(state, run.agent, candidate)).manifest;
  return queues.includes(recorded(state, cases, [run.case]).queue);
}

/** Those of the runs or cases that will be claimed next, so that a backlog is not opened one claim at a time. */
function conversationsAfter(state: StateReader, run: Run): Seal[] {
  const waiting =
    run.case === undefined
      ? waitingRuns.firsts(state, laneName(laneOf(run)), OPENED_AT_ONCE).map(({ id }) => recorded(state, runs, [id]))
      : pendingCases
          .firsts(state, recorded(state, cases, [run.case]).queue, OPENED_AT_ONCE)
          .map(({ id }) => recorded(state, cases, [id]));
  return waiting.flatMap(({ labels }) => labels?.seals.conversation ?? []);
}

/** The revision on which a run starts now, and the rollout that chose it, if one did. */
export function assign({ state, open }: Context, run: Run): { revision: number; rollout?: InRollout } {
  const { activeRevision, split } = findAgent(state, run.agent);
  if (!split || !mayMeet(state, run, split)) return { revision: activeRevision };
  const conversation = run.labels?.seals.conversation;
  const unit =
    (conversation && (open(conversation, () => conversationsAfter(state, run)) as string | undefined)) ?? run.id;
  const phase = split.phases.length;
  const revision = meetsCandidate(split, phase, unit) ? split.candidate : activeRevision;
  return { revision, rollout: { id: split.rollout, phase } };
}

/** An application assigns by itself, so its run counts only if it did as the server would have at that position. */
export function checkAssignment(
  { state, head }: Context,
  { agent, revision, position = -1 }: { agent: string; revision: number; position?: number },
  unit: string,
): { counted?: boolean; rollout?: InRollout } {
  const { activeRevision, split, lastRollout } = findAgent(state, agent);
  if (!split) {
    const isLate = lastRollout && position >= lastRollout.from && position < lastRollout.until;
    return isLate || !findRevision(state, agent, revision).activation ? { counted: false } : {};
  }
  const phase = position > head ? 0 : split.phases.findLastIndex((each) => each.position <= position) + 1;
  const fits = phase > 0 && revision === (meetsCandidate(split, phase, unit) ? split.candidate : activeRevision);
  return fits ? { counted: true, rollout: { id: split.rollout, phase } } : { counted: false };
}
