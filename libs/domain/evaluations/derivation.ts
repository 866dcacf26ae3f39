import type { Candidate } from '#libs/configuration/candidate';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { type RecordReader, table, update } from '../kernel/state.js';
import { type Failure, type RetryPolicy, retryTime } from '../outbox/decisions.js';
import { noteClaim, noteFailure, type Outbox, owe, settle } from '../outbox/state.js';
import { openDraft, save } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { findVersion, type Revision } from '../revisions/state.js';
import { MODEL_RETRIES } from './decisions.js';
import type { derivationEvents } from './events.js';

/** A request that a model write a draft's criteria. */
export interface Derivation {
  model: Seal;
  requestedBy: string;
  requestedAt: string;
  /** The version that holds the criteria. */
  version?: number;
}

export const derivations = table<[agent: string, revision: number], Derivation>('derivations');
export const derivationOutbox: Outbox = table('derivation_outbox');

export type DraftName = DataOf<'CriteriaRequested'>;

export function derivationId({ agent, revision }: DraftName): string {
  return `${agent}/${revision}`;
}

export const derivationFold: Fold<keyof typeof derivationEvents> = {
  CriteriaRequested(state, event) {
    const { data, seals, actor: requestedBy, time: requestedAt } = event;
    state.put(derivations, [data.agent, data.revision], { model: seals.model, requestedBy, requestedAt });
    owe(state, derivationOutbox, derivationId(data), event);
  },
  CriteriaDerivationStarted: (state, { data }) => noteClaim(state, derivationOutbox, derivationId(data), data.until),
  CriteriaDerivationFailed: (state, { data, seals }) =>
    noteFailure(state, derivationOutbox, derivationId(data), data.retryAt, seals.reason),
  CriteriaDerived(state, { data }) {
    update(state, derivations, [data.agent, data.revision], { version: data.version });
    settle(state, derivationOutbox, derivationId(data));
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
  if (state.get(derivationOutbox, [derivationId({ agent, revision })])?.failures === 0) return;
  yield { type: 'CriteriaRequested', data: { agent, revision }, seals: { model: seal(model) } };
}

function isPending(state: RecordReader, draft: DraftName): boolean {
  return Boolean(state.get(derivationOutbox, [derivationId(draft)])?.dueAt);
}

export const DERIVING: RetryPolicy<DraftName> = {
  outbox: derivationOutbox,
  ...MODEL_RETRIES,
  *claim(_context, id, until) {
    const [agent = '', number] = id.split('/');
    const draft = { agent, revision: Number(number) };
    yield { type: 'CriteriaDerivationStarted', data: { ...draft, until } };
    return draft;
  },
};

export function* saveDerived(context: Context, draft: Revision, candidate: Candidate): Decision {
  const { agent, number, version } = draft;
  if (!isPending(context.state, { agent, revision: number })) return;
  // The candidate is a copy of the draft, and would bring back what was erased while the model wrote.
  requireIntact(context.state, draft, 'be given criteria');
  yield* save(context, agent, number, { candidate, baseVersion: version });
  yield { type: 'CriteriaDerived', data: { agent, revision: number, version: version + 1 } };
}

export function* failDerivation(context: Context, draft: DraftName, failure: Failure): Decision {
  if (!isPending(context.state, draft)) return;
  const data = { ...draft, retryAt: retryTime(context, DERIVING, derivationId(draft), [failure]) };
  yield { type: 'CriteriaDerivationFailed', data, seals: { reason: context.seal(failure.reason) } };
}
