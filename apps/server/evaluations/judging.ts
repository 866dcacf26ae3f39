import { claimJudging, type Judgment, noteDefaultJudge, recordJudgments } from '#libs/domain/evaluations/decisions';
import type { Judge } from '#libs/domain/evaluations/events';
import { defaultJudge } from '#libs/domain/evaluations/state';
import { JUDGING_TIMERS } from '#libs/domain/evaluations/attempts';
import type { Reactor, Site } from '../reactors/reactor.js';
import { runThroughOutages } from '../reactors/retries.js';
import { whenDue } from '../reactors/timer-reactor.js';
import { Evidence, type OwedCriterion } from './evidence.js';
import { failureOf } from './failure.js';
import { askJudge, evidenceAsText } from './model-judge.js';

/** More would not fit a model's answer. */
const CRITERIA_PER_CALL = 20;

type Judging = (site: Site, evidence: Evidence, criteria: OwedCriterion[]) => Promise<Judgment[]>;

/** The operator's judge, if its provider serves this workspace. */
export function defaultJudgeOf({ deployment, workspace }: Omit<Site, 'run'>): string | undefined {
  const { judge } = deployment.parts.operatorFile.serve;
  return judge !== undefined && deployment.models.serves(workspace.name, judge) ? judge : undefined;
}

const byChecks: Judging = async ({ deployment, workspace }, evidence, criteria) => {
  const checks = criteria.flatMap(({ check }) => check ?? []);
  const use = checks.some((check) => 'tool' in check) ? await evidence.toolUse() : { tools: [] };
  const results = await deployment.checker.run(workspace, checks, { output: await evidence.piece('output'), ...use });
  const outcomes = results.map((result, at) => ({ criterion: criteria[at]?.id ?? '', ...result }));
  return [
    { verdicts: outcomes.filter((outcome) => 'passed' in outcome) },
    ...outcomes
      .filter((outcome) => 'error' in outcome)
      .map(({ criterion, error }) => ({
        criteria: [criterion],
        failure: { reason: `The check gave no result. ${error}.`, retryable: false },
      })),
  ];
};

const byModels: Judging = async (site, evidence, criteria) => {
  const { deployment, workspace } = site;
  const text = await evidenceAsText(evidence);
  const modelOf = ({ judge }: OwedCriterion): string => judge ?? defaultJudgeOf(site) ?? '';
  const calls: Promise<Judgment>[] = [];
  for (const model of new Set(criteria.map(modelOf))) {
    const own = criteria.filter((criterion) => modelOf(criterion) === model);
    while (own.length > 0) {
      const some = own.splice(0, CRITERIA_PER_CALL);
      calls.push(
        askJudge(deployment.models, { workspace: workspace.name, model, signal: workspace.closing }, some, text).then(
          (verdicts) => ({ model, verdicts }),
          (error: unknown) => ({ criteria: some.map(({ id }) => id), failure: failureOf(site, error) }),
        ),
      );
    }
  }
  return Promise.all(calls);
};

async function judgeRun(site: Site, run: string, judge: Judge, judging: Judging): Promise<void> {
  const evidence = new Evidence(site.workspace, run);
  const ids = evidence.owedIds(judge);
  const failed = (error: unknown): Judgment[] => [{ criteria: ids, failure: failureOf(site, error) }];
  const judgments = await evidence
    .criteria(ids)
    .then((criteria) => judging(site, evidence, criteria))
    .catch(failed);
  await runThroughOutages(site, '@judge', (context) => {
    const loss = evidence.lossIn(context.state);
    return recordJudgments(context, run, judge, loss ? failed(loss) : judgments);
  });
}

/** Folds know only the log, so it must say whether a criterion with no judge of its own is owed a model's verdict. */
async function recordDefaultJudge(site: Site): Promise<void> {
  const present = defaultJudgeOf(site) !== undefined;
  if (present === (site.workspace.writer.state.get(defaultJudge, []) ?? false)) return;
  await site.run('@judge', (context) => noteDefaultJudge(context, present));
}

export const judgingReactors: Reactor[] = [
  recordDefaultJudge,
  whenDue({
    kind: JUDGING_TIMERS.check,
    concurrency: 32,
    perform: (site, { id }) => judgeRun(site, id, 'check', byChecks),
  }),
  whenDue({
    kind: JUDGING_TIMERS.model,
    concurrency: 16,
    async perform(site, { id }) {
      if (await site.run('@judge', (context) => claimJudging(context, id))) await judgeRun(site, id, 'model', byModels);
    },
  }),
];
