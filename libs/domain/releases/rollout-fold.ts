import type { Arm } from '#libs/statistics/arms';
import type { RunFollower } from '../evaluations/fold.js';
import { measurementsOf } from '../evaluations/measurements.js';
import { criteriaOf, type Evaluation, evaluations } from '../evaluations/state.js';
import { add, subtract } from '../evaluations/tally.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type RecordReader, type Records, update } from '../kernel/state.js';
import { EMPTY_LINE, join, takeFirst, uptimeIn, wasTaken } from './line.js';
import type { rolloutEvents } from './rollout-events.js';
import {
  armTallies,
  countsOf,
  keyOf,
  latestRollouts,
  type Lines,
  linesOf,
  type Rollout,
  rolloutCounts,
  rolloutLines,
  rolloutOf,
  rollouts,
  runningRollout,
} from './rollout-state.js';
import { awaitQuiet, timeRollout } from './rollout-timers.js';
import {
  armOf,
  count,
  isQuiet,
  isToBeJudged,
  missedBy,
  type News,
  newsOfEnd,
  newsOfVerdicts,
  rolloutConversations,
  type Unit,
  unitOf,
} from './rollout-units.js';

const NO_UNITS = { units: 0, completed: 0, judged: 0, counted: 0 };
const NEW_PHASE = { control: NO_UNITS, candidate: NO_UNITS };

/** The agent's latest rollout, if that gave this run its arm. */
function rolloutBehind(state: RecordReader, run: Evaluation): Rollout | undefined {
  const rollout = run.rollout && rolloutOf(state, run.agent);
  return rollout?.id === run.rollout?.id ? rollout : undefined;
}

/** Of a conversation, only the runs of the phase in which it began count. */
function isCounted(unit: Unit, run: Evaluation): boolean {
  return unit.phase === run.rollout?.phase;
}

function keep(state: Records, rollout: Rollout, { conversation }: Evaluation, unit: Unit): void {
  if (conversation) state.put(rolloutConversations, [...keyOf(rollout), conversation], unit);
}

function tell(state: Records, rollout: Rollout, run: Evaluation, known: Unit, news: News): void {
  let unit = { ...known, awaitsVerdicts: known.awaitsVerdicts || isToBeJudged(rollout, run) };
  if (news.among) unit = count(state, rollout, unit, { ...news, isLast: !run.conversation });
  if (run.conversation && isQuiet(unit)) {
    unit.quietSince = uptimeIn(state);
    awaitQuiet(state, rollout, run);
  }
  keep(state, rollout, run, unit);
}

function measure(state: Records, rollout: Rollout, run: Evaluation, before?: Evaluation): void {
  if (!newsOfEnd(run).tally) return;
  const key: [string, number, Arm] = [...keyOf(rollout), armOf(rollout, run)];
  const change = before ? subtract(measurementsOf(run), measurementsOf(before)) : measurementsOf(run);
  state.put(armTallies, key, add(state.get(armTallies, key) ?? {}, change));
}

function takeEnd(state: Records, rollout: Rollout, run: Evaluation, unit: Unit): void {
  tell(state, rollout, run, unit, newsOfEnd(run));
  measure(state, rollout, run);
}

/** A run that has ended is no longer waited for. */
function leave(state: Records, rollout: Rollout, run: Evaluation): void {
  const unit = unitOf(state, rollout, run);
  const { tally, among = [] } = newsOfVerdicts(rollout, run);
  const isJudgeable = run.end?.outcome === 'completed' && rollout.criteria.length > 0;
  const news: News = isJudgeable ? { tally, among: ['completed', ...among] } : {};
  tell(state, rollout, run, { ...unit, pending: unit.pending - 1 }, news);
}

function lacksVerdicts(rollout: Rollout, run: Evaluation): boolean {
  return isToBeJudged(rollout, run) && !missedBy(rollout, run);
}

/** Runs are taken in the order of their starts, so the first that is taken of a conversation gives it its phase. */
function advance(state: Records, rollout: Rollout, { ends, verdicts }: Lines, passedOver?: string): void {
  const { agent } = rollout;
  const hasEnded = (run: Evaluation): boolean => run.end !== undefined || run.run === passedOver;
  for (let next; (next = takeFirst(state, [agent, 'ends'], ends, hasEnded)); ends = next.line) {
    const unit = unitOf(state, rollout, next.run);
    if (!isCounted(unit, next.run)) continue;
    takeEnd(state, rollout, next.run, { ...unit, pending: unit.pending + 1 });
    verdicts = join(state, [agent, 'verdicts'], verdicts, next.run);
  }
  const isJudged = (run: Evaluation): boolean => !lacksVerdicts(rollout, run) || run.run === passedOver;
  for (let next; (next = takeFirst(state, [agent, 'verdicts'], verdicts, isJudged)); verdicts = next.line)
    if (next.run.end) leave(state, rollout, next.run);
  state.put(rolloutLines, keyOf(rollout), { ends, verdicts });
  timeRollout(state, agent);
}

/** What becomes known of a run after it was taken is counted then, but for a corrected verdict. */
function countLate(state: Records, rollout: Rollout, lines: Lines, before: Evaluation, run: Evaluation): void {
  const unit = unitOf(state, rollout, run);
  if (!isCounted(unit, run)) return;
  // Scores often come after the rollout's end.
  if (before.scores !== run.scores) return measure(state, rollout, run, before);
  if (rollout.end) return;
  if (!before.end) takeEnd(state, rollout, run, unit);
  if (!wasTaken(lines.verdicts, run)) return;
  if (!before.end) leave(state, rollout, run);
  else if (!missedBy(rollout, before)) tell(state, rollout, run, unit, newsOfVerdicts(rollout, run));
}

export const countRun: RunFollower = (state, before, after) => {
  const rollout = rolloutBehind(state, after);
  if (!rollout) return;
  const lines = linesOf(state, rollout);
  if (before) {
    if (wasTaken(lines.ends, after)) countLate(state, rollout, lines, before, after);
    if (!rollout.end) advance(state, rollout, lines);
    return;
  }
  const ends = join(state, [after.agent, 'ends'], lines.ends, after);
  state.put(rolloutLines, keyOf(rollout), { ends, verdicts: lines.verdicts });
  if (ends.joined === ends.taken + 1) timeRollout(state, after.agent);
};

function noteUnjudged(state: Records, run: Evaluation | undefined): void {
  const rollout = run && rolloutBehind(state, run);
  if (!rollout || rollout.end || !lacksVerdicts(rollout, run)) return;
  update(state, rolloutCounts, keyOf(rollout), { isJudgeDown: true });
  timeRollout(state, run.agent);
}

/** A view that runs the fold keeps these. */
export const rolloutTables = [rollouts, latestRollouts, rolloutCounts, rolloutLines, rolloutConversations, armTallies];

export const rolloutFold: Fold<keyof typeof rolloutEvents> = {
  // A record that is there is cached, which spares a search for one.
  AgentCreated: (state, { data }) => state.put(latestRollouts, [data.agent], 0),
  RolloutStarted(state, { data, actor: by, time: at }) {
    const { agent, rollout: id, revision: candidate, control, salt, phases, settleSeconds } = data;
    const criteria = criteriaOf(state, data).filter((criterion) => data.criteria.includes(criterion.id));
    const begun = { began: [{ at, by }], phaseSince: uptimeIn(state) };
    const rollout = { id, agent, candidate, control, salt, phases, settleSeconds, criteria, ...begun };
    state.put(rollouts, keyOf(rollout), rollout);
    state.put(latestRollouts, [agent], candidate);
    state.put(rolloutCounts, keyOf(rollout), { measures: {}, phases: [NEW_PHASE] });
    state.put(rolloutLines, keyOf(rollout), { ends: EMPTY_LINE, verdicts: EMPTY_LINE });
  },
  RolloutAdvanced(state, { data, actor: by, time: at }) {
    const rollout = recorded(state, rollouts, [data.agent, data.revision]);
    update(state, rollouts, keyOf(rollout), { began: [...rollout.began, { at, by }], phaseSince: uptimeIn(state) });
    update(state, rolloutCounts, keyOf(rollout), { phases: [...countsOf(state, rollout).phases, NEW_PHASE] });
  },
  RolloutEnded(state, { data: { agent, revision, ending: status, evidence }, seals: { note }, actor: by, time: at }) {
    update(state, rollouts, [agent, revision], { end: { status, at, by, evidence, note } });
  },
  RolloutPassedOver(state, { data: { agent, run } }) {
    const rollout = runningRollout(state, agent)!;
    noteUnjudged(state, state.get(evaluations, [run]));
    advance(state, rollout, linesOf(state, rollout), run);
  },
  ConversationSettled(state, { data }) {
    const [rollout, run] = [runningRollout(state, data.agent)!, recorded(state, evaluations, [data.run])];
    keep(state, rollout, run, count(state, rollout, unitOf(state, rollout, run), { isLast: true }));
  },
  JudgingFailed: (state, { data }) => noteUnjudged(state, state.get(evaluations, [data.run])),
};
