import type { ManifestCriterion } from '#libs/configuration/criteria';
import { FAILED } from '#libs/statistics/trial';
import { agents } from '../agents/state.js';
import { criteriaOf, defaultJudge, judgeOf, withAdded } from '../evaluations/state.js';
import { commonCriteria } from '../evaluations/totals.js';
import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, type Records, update } from '../kernel/state.js';
import { setTimerOn } from '../kernel/timers.js';
import type { trialEvents } from './events.js';
import {
  type Attempt,
  openTrials,
  openTrialsIn,
  type Progress,
  roundExamples,
  sharedCriteria,
  trialExamples,
  trialPairs,
  trialProgress,
  trialRuns,
  trials,
} from './state.js';

export const TRIAL_TIMER = 'trial';

/** A trial is due once its round is over, or when nothing has happened in it for the agent's patience. */
function setProgress(state: Records, id: string, progress: Progress): void {
  state.put(trialProgress, [id], progress);
  if (state.isView) return;
  const { patienceSeconds } = recorded(state, agents, [recorded(state, trials, [id]).agent]).settings;
  const wait = progress.settled === progress.planned ? 0 : patienceSeconds * 1000;
  setTimerOn('uptime', state, TRIAL_TIMER, id, progress.inFlight > 0 ? undefined : timeOn(state, 'uptime') + wait);
}

function roundOf(examples: number): Omit<Progress, 'round' | 'runs'> {
  return { planned: 2 * examples, claimed: 0, settled: 0, inFlight: 0, withJudges: 0 };
}

function putAttempt(state: Records, run: string, attempt: Attempt): void {
  const { id, example, round, side } = recorded(state, trialRuns, [run]);
  const pairs = [...(state.get(trialPairs, [id, example]) ?? [])];
  pairs[round - 1] = { ...pairs[round - 1], [side]: attempt };
  state.put(trialPairs, [id, example], pairs);
}

/** Does nothing unless an open trial waits for this run. */
function changeAttempt(state: Records, run: string, change: (attempt: Attempt) => Partial<Attempt>, ended = 0): void {
  const place = openTrialsIn(state).length > 0 ? state.get(trialRuns, [run]) : undefined;
  if (!place || recorded(state, trials, [place.id]).end) return;
  const before = recorded(state, trialPairs, [place.id, place.example])[place.round - 1]![place.side]!;
  const after = { ...before, ...change(before) };
  const hasDefaultJudge = state.get(defaultJudge, []) === true;
  after.isWithJudges = !after.outcome && after.open.some((criterion) => judgeOf(criterion, hasDefaultJudge));
  putAttempt(state, run, after);
  if (after.outcome) state.delete(trialRuns, [run]);
  const progress = recorded(state, trialProgress, [place.id]);
  const settled = progress.settled + Number(after.outcome !== undefined);
  const withJudges = progress.withJudges + Number(after.isWithJudges) - Number(before.isWithJudges ?? false);
  setProgress(state, place.id, { ...progress, settled, withJudges, inFlight: progress.inFlight - ended });
}

function completedWith(open: ManifestCriterion[]): Partial<Attempt> {
  return open.length === 0 ? { open, outcome: 'completed' } : { open };
}

export const trialFold: Fold<keyof typeof trialEvents> = {
  // Only a record that exists stays in the cache.
  LogStarted: (state) => state.put(openTrials, [], []),

  TrialStarted(state, { data: { trial: id, ...data }, actor, time }) {
    const { agent, base, candidate, reserved } = data;
    state.put(trials, [id], { id, ...data, startedBy: actor, startedAt: time, executedBy: [] });
    state.put(openTrials, [], [...openTrialsIn(state), { id, agent, reserved }]);
    const shared = commonCriteria(criteriaOf(state, { agent, ...base }), criteriaOf(state, { agent, ...candidate }));
    state.put(sharedCriteria, [id], shared);
    setProgress(state, id, { round: 1, runs: 0, ...roundOf(data.size) });
  },
  TrialExampleAdded: (state, { data: { trial, example: index, run, criteria }, seals }) =>
    state.put(trialExamples, [trial, index], { trial, index, run, criteria, seals }),
  TrialRoundOpened(state, { data: { trial, round, examples } }) {
    const before = recorded(state, trialProgress, [trial]);
    state.put(roundExamples, [trial], examples);
    setProgress(state, trial, { ...before, round, isRetry: round === before.round, ...roundOf(examples.length) });
  },
  TrialConcluded(state, { data: { trial, verdict, reason, counts }, time }) {
    update(state, trials, [trial], { end: { verdict, reason, counts, at: time } });
    const others = openTrialsIn(state).filter(({ id }) => id !== trial);
    state.put(openTrials, [], others);
    if (!state.isView) setTimerOn('uptime', state, TRIAL_TIMER, trial, undefined);
  },

  RunRequested(state, { data: { run, trial: place, criteria }, actor }) {
    if (!place) return;
    const { id } = place;
    state.put(trialRuns, [run], place);
    putAttempt(state, run, { run, open: withAdded(recorded(state, sharedCriteria, [id]), criteria), missed: [] });
    const { executedBy } = recorded(state, trials, [id]);
    if (!executedBy.includes(actor)) update(state, trials, [id], { executedBy: [...executedBy, actor] });
    const progress = recorded(state, trialProgress, [id]);
    const { claimed, inFlight, runs } = progress;
    setProgress(state, id, { ...progress, claimed: claimed + 1, inFlight: inFlight + 1, runs: runs + 1 });
  },
  RunFinished(state, { data: { run, outcome, reason } }) {
    const ending = ({ open }: Attempt): Partial<Attempt> => {
      if (outcome === 'completed') return completedWith(open);
      if (outcome !== 'failed') return { outcome: 'void' };
      if (reason === 'worker-lost') return { outcome: 'lost' };
      return { outcome, open: [], missed: [FAILED, ...open.map(({ id }) => id)] };
    };
    changeAttempt(state, run, ending, 1);
  },
  RunEvaluated: (state, { data: { run, verdicts } }) =>
    changeAttempt(state, run, ({ open, missed }) => {
      const given = new Map(verdicts.map(({ criterion, passed }) => [criterion, passed]));
      return {
        missed: [...missed, ...open.filter(({ id }) => given.get(id) === false).map(({ id }) => id)],
        ...completedWith(open.filter(({ id }) => !given.has(id))),
      };
    }),
  JudgingFailed(state, { data: { run, judge, retryAt } }) {
    const isItsToJudge = ({ by }: ManifestCriterion): boolean => (by === 'check') === (judge === 'check');
    if (retryAt === null) changeAttempt(state, run, ({ open }) => (open.some(isItsToJudge) ? { outcome: 'void' } : {}));
  },
};
