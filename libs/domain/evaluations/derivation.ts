import type { Candidate } from '#libs/configuration/candidate';
import type { Context, Decision } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, table, update } from '../kernel/state.js';
import { openDraft, save } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { findVersion, type Revision } from '../revisions/state.js';
import { claimUntil, DERIVATION_TIMER, type Failure, retryTime } from './attempts.js';
import type { derivationEvents } from './events.js';
import type { Attempts } from './state.js';

/** A request that a model write a draft's criteria. */
export interface Derivation extends Attempts {
  model: Seal;
  requestedBy: string;
  requestedAt: string;
  /** The version that holds the criteria. */
  version?: number;
}

export const derivations = table<[agent: string, revision: number], Derivation>('derivations');

export const derivationFold: Fold<keyof typeof derivationEvents> = {
  CriteriaRequested(state, { data, seals: { model }, actor, time, clock = time }) {
    state.put(derivations, [data.agent, data.revision], {
      model,
      requestedBy: actor,
      requestedAt: time,
      failures: 0,
      dueAt: clock,
    });
  },
  CriteriaDerivationStarted: (state, { data }) =>
    update(state, derivations, [data.agent, data.revision], { dueAt: data.until }),
  CriteriaDerivationFailed(state, { data: { agent, revision, retryAt }, seals }) {
    const { failures } = recorded(state, derivations, [agent, revision]);
    update(state, derivations, [agent, revision], { failures: failures + 1, dueAt: retryAt, failure: seals.reason });
  },
  CriteriaDerived(state, { data: { agent, revision, version } }) {
    update(state, derivations, [agent, revision], { version, dueAt: null, failure: undefined });
  },
};

/** A model's criteria never replace what people wrote. */
export function draftWithoutCriteria(state: RecordReader, agent: string, number: number): Revision {
  const draft = openDraft(state, agent, number);
  if (findVersion(state, draft).manifest.criteria.length === 0) return draft;
  throw new Refusal(
    'has-criteria',
    `Draft ${number} has criteria, listed or from its "Success criteria" section. Remove them first to have a model write new ones.`,
  );
}

/** A request takes the place of one whose attempts fail, so that another model can be named. */
export function* requestCriteria({ state, seal }: Context, agent: string, revision: number, model: string): Decision {
  draftWithoutCriteria(state, agent, revision);
  if (state.get(derivations, [agent, revision])?.failures === 0 && isPending(state, agent, revision)) return;
  yield { type: 'CriteriaRequested', data: { agent, revision }, seals: { model: seal(model) } };
}

function isPending(state: RecordReader, agent: string, revision: number): boolean {
  return recorded(state, derivations, [agent, revision]).dueAt !== null;
}

/** Returns whether this node is the one to ask the model now. */
export function* claimDerivation(context: Context, agent: string, revision: number): Decision<boolean> {
  const until = claimUntil(context, DERIVATION_TIMER, `${agent}/${revision}`);
  if (until) yield { type: 'CriteriaDerivationStarted', data: { agent, revision, until } };
  return until !== undefined;
}

export function* saveDerived(context: Context, draft: Revision, candidate: Candidate): Decision {
  const { agent, number, version } = draft;
  if (!isPending(context.state, agent, number)) return;
  // The candidate is a copy of the draft, and would bring back what was erased while the model wrote.
  requireIntact(context.state, draft, 'be given criteria');
  yield* save(context, agent, number, { candidate, baseVersion: version });
  yield { type: 'CriteriaDerived', data: { agent, revision: number, version: version + 1 } };
}

export function* failDerivation(
  { state, now, seal }: Context,
  agent: string,
  revision: number,
  failure: Failure,
): Decision {
  if (!isPending(state, agent, revision)) return;
  const retryAt = retryTime(recorded(state, derivations, [agent, revision]), [failure], now);
  yield {
    type: 'CriteriaDerivationFailed',
    data: { agent, revision, retryAt },
    seals: { reason: seal(failure.reason) },
  };
}
