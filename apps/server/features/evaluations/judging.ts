import { Inject } from '@nestjs/common';
import { Checker, CheckTurns } from '#libs/checks/checker';
import {
  isDefaultJudgeNoted,
  JUDGING,
  type Judgment,
  noteDefaultJudge,
  recordJudgments,
} from '#libs/domain/evaluations/decisions';
import type { Judge } from '#libs/domain/evaluations/events';
import { Models } from '#libs/models/models';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { type Outcome, whenOwed } from '../../platform/outbox/outbox.js';
import { Reactor, type ReactorContext } from '../../platform/timers/reactor.js';
import { Workspace } from '../../platform/workspaces/workspace.js';
import { Evidence, type OwedCriterion } from './evidence.js';
import { failureOf } from './failure.js';
import { askJudge, evidenceAsText } from './model-judge.js';

/** More would not fit a model's answer. */
const CRITERIA_PER_CALL = 20;

type Judging = (workspace: Workspace, evidence: Evidence, criteria: OwedCriterion[]) => Promise<Judgment[]>;

function judgeWhenOwed(judge: Judge, concurrency: number, judging: Judging): Reactor {
  function failed({ workspace }: ReactorContext, run: string, error: unknown): Outcome {
    const judgment = { criteria: new Evidence(workspace, run).owedIds(judge), failure: failureOf(workspace, error) };
    return (context) => recordJudgments(context, run, judge, [judgment]);
  }
  async function attempt(reactor: ReactorContext, run: string): Promise<Outcome> {
    const evidence = new Evidence(reactor.workspace, run);
    const judgments = await judging(reactor.workspace, evidence, await evidence.criteria(evidence.owedIds(judge)));
    return (context) => {
      const loss = evidence.lossIn(context.state);
      return loss ? failed(reactor, run, loss)(context) : recordJudgments(context, run, judge, judgments);
    };
  }
  return whenOwed(JUDGING[judge], { actor: '@judge', concurrency, attempt, failed });
}

@Handlers()
export class Judges {
  constructor(
    @Inject(Checker) private readonly checker: Checker,
    @Inject(Models) private readonly models: Models,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
  ) {}

  /** Folds know only the log, so it must say whether a criterion with no judge of its own is owed a model's verdict. */
  readonly recordDefault = new Reactor(async ({ workspace, run }) => {
    const model = this.defaultJudgeOf(workspace);
    if (isDefaultJudgeNoted(workspace.writer.state, model)) return;
    await run('@judge', (context) => noteDefaultJudge(context, model));
  });

  /** The operator's judge, if its provider serves this workspace. */
  defaultJudgeOf({ name }: Workspace): string | undefined {
    const { judge } = this.operatorFile.serve;
    return judge !== undefined && this.models.serves(name, judge) ? judge : undefined;
  }

  private readonly byChecks: Judging = async (workspace, evidence, criteria) => {
    const checks = criteria.flatMap(({ check }) => check ?? []);
    const use = checks.some((check) => 'tool' in check) ? await evidence.toolUse() : { tools: [] };
    const subject = { output: await evidence.piece('output'), ...use };
    const results = await this.checker.run(workspace.attachOnce(CheckTurns), checks, subject);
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

  private readonly byModels: Judging = async (workspace, evidence, criteria) => {
    const text = await evidenceAsText(evidence);
    const modelOf = ({ judge }: OwedCriterion): string => judge ?? this.defaultJudgeOf(workspace) ?? '';
    const calls: Promise<Judgment>[] = [];
    for (const model of new Set(criteria.map(modelOf))) {
      const own = criteria.filter((criterion) => modelOf(criterion) === model);
      while (own.length > 0) {
        const some = own.splice(0, CRITERIA_PER_CALL);
        calls.push(
          askJudge(this.models, { workspace: workspace.name, model, signal: workspace.closing }, some, text).then(
            (verdicts) => ({ model, verdicts }),
            (error: unknown) => ({ criteria: some.map(({ id }) => id), failure: failureOf(workspace, error) }),
          ),
        );
      }
    }
    return Promise.all(calls);
  };

  readonly runChecks = judgeWhenOwed('check', 32, this.byChecks);
  readonly askModels = judgeWhenOwed('model', 16, this.byModels);
}
