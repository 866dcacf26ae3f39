import { findAgent } from '../agents/state.js';
import type { Fold } from '../kernel/fold.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader, table } from '../kernel/state.js';
import { activeRevision, type Revision } from '../revisions/state.js';
import { policyOf } from '../workspace/state.js';
import { trials } from './state.js';

/** The trials of one hash, in the order of their conclusions. An agent and its staging copies share them. */
interface Standing {
  latest: string;
  hasFailed: boolean;
  /** The latest that failed, or that an operator started. */
  latestBinding?: string;
}

export const standings = table<[agent: string, hash: string], Standing>('trial_standings');

export const standingFold: Fold = {
  TrialConcluded(state, { data: { trial, candidateHash, verdict } }) {
    const { agent, production = agent, byOperator } = recorded(state, trials, [trial]);
    const before = state.get(standings, [production, candidateHash]);
    state.put(standings, [production, candidateHash], {
      latest: trial,
      hasFailed: verdict === 'failed' || before?.hasFailed === true,
      latestBinding: byOperator || verdict === 'failed' ? trial : before?.latestBinding,
    });
  },
};

/** Why the policy holds this configuration back from the agent. Undefined if it does not. */
export function whyUntried(state: RecordReader, { agent, hash }: Pick<Revision, 'agent' | 'hash'>): string | undefined {
  if (!policyOf(state).requireTrial) return undefined;
  const standing = state.get(standings, [findAgent(state, agent).staging?.production ?? agent, hash]);
  if (!standing) return 'No trial of this configuration has concluded. Try it first.';
  // Otherwise an editor could try again until luck lets it pass.
  const { id, base, end } = recorded(state, trials, [standing.hasFailed ? standing.latestBinding! : standing.latest]);
  const remedy = standing.hasFailed
    ? 'One of its trials has failed, so change it, or have an operator try it again.'
    : 'Try it again.';
  if (end?.verdict !== 'passed') return `Trial ${id} concluded as ${end?.verdict}. ${remedy}`;
  const active = activeRevision(state, agent);
  if (base.hash === active.hash) return undefined;
  return `Trial ${id} passed against another revision than ${active.number}, which is active now. ${remedy}`;
}

export function requireTried(state: RecordReader, revision: Revision): void {
  const why = whyUntried(state, revision);
  if (why) throw new Refusal('trial-required', `This workspace requires a trial that passed. ${why}`);
}
