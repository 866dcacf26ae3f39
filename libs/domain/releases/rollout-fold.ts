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
import { timeConversation, timeRollout } from './rollout-timers.js';
import {
  armOf,
  count,
  isToBeJudged,
  missedBy,
  type News,
  newsOfEnd,
  newsOfVerdicts,
  newUnit,
  rolloutConversations,
  type Unit,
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

function unitOf(state: RecordReader, rollout: Rollout, run: Evaluation): Unit {
  const known = run.conversation && state.get(rolloutConversations, [...keyOf(rollout), run.conversation]);
  return known || newUnit(rollout, run);
}

function keep(state: Records, rollout: Rollout, { conversation }: Evaluation, unit: Unit): void {
  if (conversation) state.put(rolloutConversations, [...keyOf(rollout), conversation], unit);
}

function enter(state: Records, rollout: Rollout, run: Evaluation, unit: Unit): void {
  if (run.conversation) {
    const busy = { ...unit, pending: unit.pending + 1 };
    keep(state, rollout, run, busy);
    if (unit.run !== run.run) timeConversation(state, rollout, busy);
  }
  const lines = linesOf(state, rollout);
  const ends = join(state, [run.agent, 'ends'], lines.ends, run);
  state.put(rolloutLines, keyOf(rollout), { ends, verdicts: lines.verdicts });
  if (ends.joined === ends.taken + 1) timeRollout(state, run.agent);
}

function tell(state: Records, rollout: Rollout, run: Evaluation, news: News, isLeaving = false): void {
  const known = unitOf(state, rollout, run);
  const awaitsVerdicts = known.awaitsVerdicts || isToBeJudged(rollout, run);
  let unit = { ...known, pending: known.pending - Number(isLeaving), awaitsVerdicts };
  if (news.among) unit = count(state, rollout, unit, { ...news, isLast: !run.conversation });
  keep(state, rollout, run, unit);
  if (run.conversation && unit.pending === 0) timeConversation(state, rollout, unit);
}

/** A run that has ended is no longer waited for. */
function leave(state: Records, rollout: Rollout, run: Evaluation): void {
  const { tally, among = [] } = newsOfVerdicts(rollout, run);
  const isJudgeable = run.end?.outcome === 'completed' && rollout.criteria.length > 0;
  tell(state, rollout, run, isJudgeable ? { tally, among: ['completed', ...among] } : {}, true);
}

function lacksVerdicts(rollout: Rollout, run: Evaluation): boolean {
  return isToBeJudged(rollout, run) && !missedBy(rollout, run);
}

function advance(state: Records, rollout: Rollout, { ends, verdicts }: Lines, passedOver?: string): void {
  const { agent } = rollout;
  const hasEnded = (run: Evaluation): boolean => run.end !== undefined || run.run === passedOver;
  for (let next; (next = takeFirst(state, [agent, 'ends'], ends, hasEnded)); ends = next.line) {
    if (next.run.end) tell(state, rollout, next.run, newsOfEnd(next.run));
    verdicts = join(state, [agent, 'verdicts'], verdicts, next.run);
  }
  const isJudged = (run: Evaluation): boolean => !lacksVerdicts(rollout, run) || run.run === passedOver;
  for (let next; (next = takeFirst(state, [agent, 'verdicts'], verdicts, isJudged)); verdicts = next.line)
    if (next.run.end) leave(state, rollout, next.run);
  state.put(rolloutLines, keyOf(rollout), { ends, verdicts });
  timeRollout(state, agent);
}

/** It goes on after the rollout's end, since scores come late. */
function measure(state: Records, rollout: Rollout, before: Evaluation, after: Evaluation): void {
  if (!newsOfEnd(after).tally || (before.end && before.scores === after.scores)) return;
  const key: [string, number, Arm] = [...keyOf(rollout), armOf(rollout, after)];
  const change = subtract(measurementsOf(after), measurementsOf(before));
  state.put(armTallies, key, add(state.get(armTallies, key) ?? {}, change));
}

/** The end or the verdicts of a run that was passed over are counted when they come. A corrected verdict is not. */
export const countRun: RunFollower = (state, before, after) => {
  const rollout = rolloutBehind(state, after);
  const unit = rollout && unitOf(state, rollout, after);
  if (!unit || !isCounted(unit, after)) return;
  if (!before) return enter(state, rollout, after, unit);
  measure(state, rollout, before, after);
  if (rollout.end) return;
  const lines = linesOf(state, rollout);
  if (!before.end) {
    if (wasTaken(lines.ends, after)) tell(state, rollout, after, newsOfEnd(after));
    if (wasTaken(lines.verdicts, after)) leave(state, rollout, after);
  } else if (missedBy(rollout, before) || !missedBy(rollout, after)) return;
  else if (wasTaken(lines.verdicts, after)) tell(state, rollout, after, newsOfVerdicts(rollout, after));
  advance(state, rollout, lines);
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
