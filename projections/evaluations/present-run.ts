import type * as api from '#libs/api/routes/evaluations';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import type { Configuration, Criterion } from '#libs/configuration/schema';
import type { Caller } from '#libs/domain/access/caller';
import { retryingAction } from '#libs/domain/evaluations/decisions';
import { derivationId, derivationOutbox, derivations } from '#libs/domain/evaluations/derivation';
import type { Reasons } from '#libs/domain/evaluations/events';
import {
  defaultJudge,
  type Evaluation,
  evaluations,
  judgeOf,
  judgeOutboxes,
  type Score,
  type Verdict,
  withAdded,
} from '#libs/domain/evaluations/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type Seal, type Sealable, type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { findRevision, type Version, versions } from '#libs/domain/revisions/state';
import { findRun } from '#libs/domain/runs/state';

type Judged = api.RunEvaluation['criteria'][number];

export function presentCriteria({
  manifest,
  config,
}: Version): (Pick<Judged, 'id' | 'severity'> & SealableFields<Pick<Judged, 'text'>>)[] {
  return manifest.criteria.map(({ id, severity }, at) => ({
    id,
    text: sealed(config, ({ criteria }: Configuration) => criteria?.[at]?.text),
    severity,
  }));
}

/** Those of a trial's example. */
export function presentAdded(
  added: ManifestCriterion[] = [],
  seal: Seal | undefined,
): ReturnType<typeof presentCriteria> {
  return added.map(({ id, severity }, at) => ({
    id,
    text: sealed(seal, (all: Criterion[]) => all[at]?.text),
    severity,
  }));
}

function presentVerdict(id: string, { passed, source, reasons, by, at }: Verdict): Sealable<Judged['verdict']> {
  const model = sealed(reasons, (piece: Reasons) => piece.model);
  return { passed, source, model, reason: sealed(reasons, (piece: Reasons) => piece.reasons[id]), by, at };
}

export function presentScore({ name, value, comment, by, at }: Score): Sealable<api.Score> {
  return { name, value, comment: sealed<string>(comment), by, at };
}

function whyUnjudged(
  state: RecordReader,
  { run, notPicked }: Evaluation,
  criterion: ManifestCriterion,
): Sealable<Judged['unjudged']> {
  const judge = judgeOf(criterion, state.get(defaultJudge, []) === true);
  if (judge === 'model' && notPicked)
    return { waitsFor: 'nothing', reason: "The agent's judgePercent did not pick this run.", retryAt: null };
  const attempts = judge && state.get(judgeOutboxes[judge], [run]);
  if (!attempts) {
    return {
      waitsFor: 'evaluator',
      reason: 'It has no check and no judge, so it waits for an outside evaluator.',
      retryAt: null,
    };
  }
  const { failure, dueAt } = attempts;
  return {
    waitsFor: dueAt === null ? 'retry-by-hand' : judge,
    reason: sealed(failure, ({ reasons }: Reasons) => reasons[criterion.id]),
    retryAt: failure ? dueAt : null,
  };
}

export function presentVerdicts(state: RecordReader, id: string): SealableFields<Omit<api.RunEvaluation, 'actions'>> {
  const { agent, pin, source, status, added, addedCriteria } = findRun(state, id);
  const version = pin && source !== 'internal' ? state.get(versions, [agent, pin.revision, pin.version]) : undefined;
  const evaluation = status === 'completed' ? state.get(evaluations, [id]) : undefined;
  const inManifest = withAdded(version?.manifest.criteria ?? [], added);
  const criteria = withAdded(version ? presentCriteria(version) : [], presentAdded(added, addedCriteria)).map(
    (criterion, at) => {
      const [verdict, listed] = [evaluation?.verdicts?.[criterion.id], inManifest[at]];
      return {
        ...criterion,
        verdict: verdict ? presentVerdict(criterion.id, verdict) : null,
        unjudged: evaluation && listed && !verdict ? whyUnjudged(state, evaluation, listed) : null,
      };
    },
  );
  const missed = evaluation?.missed;
  const lacking = evaluation?.notPicked ? 'not-picked' : 'unjudged';
  const whenCompleted = missed ? 'evaluated' : criteria.length > 0 ? lacking : 'no-criteria';
  return {
    run: id,
    agent,
    revision: pin?.revision ?? null,
    status: status === 'completed' ? whenCompleted : 'not-completed',
    hasIssues: missed ? missed.length > 0 : null,
    criteria,
    scores: state.get(evaluations, [id])?.scores?.map(presentScore) ?? [],
  };
}

export function presentRunEvaluation(state: RecordReader, caller: Caller, id: string): Sealable<api.RunEvaluation> {
  return { ...presentVerdicts(state, id), actions: { retry: retryingAction(state, caller, id) } };
}

export function presentDerivation(state: RecordReader, agent: string, revision: number): Sealable<api.Derivation> {
  findRevision(state, agent, revision);
  const derivation = state.get(derivations, [agent, revision]);
  if (!derivation) throw new Refusal('not-found', `Nobody has asked a model for the criteria of revision ${revision}.`);
  const { version, model, requestedBy, requestedAt } = derivation;
  const { dueAt, failure } = state.get(derivationOutbox, [derivationId({ agent, revision })]) ?? {};
  return {
    status: version ? 'saved' : dueAt ? 'pending' : 'failed',
    model: sealed<string>(model),
    requestedBy,
    requestedAt,
    version: version ?? null,
    reason: sealed<string>(failure),
  };
}
