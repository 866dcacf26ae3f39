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

/** The agent's latest rollout, if this run counts for it. Of a conversation, it counts only the phase in which that began. */
function rolloutCounting(state: RecordReader, run: Evaluation): Rollout | undefined {
  const rollout = run.rollout && rolloutOf(state, run.agent);
  if (!rollout || rollout.id !== run.rollout?.id) return undefined;
  return unitOf(state, rollout, run).phase === run.rollout.phase ? rollout : undefined;
}

function unitOf(state: RecordReader, rollout: Rollout, run: Evaluation): Unit {
  const known = run.conversation && state.get(rolloutConversations, [...keyOf(rollout), run.conversation]);
  return known || newUnit(rollout, run);
}

function keep(state: Records, rollout: Rollout, { conversation }: Evaluation, unit: Unit): void {
  if (conversation) state.put(rolloutConversations, [...keyOf(rollout), conversation], unit);
}

/** `pending` is by how many the unit's pending runs change. */
function tell(state: Records, rollout: Rollout, run: Evaluation, news: News, pending = 0): void {
  let unit = unitOf(state, rollout, run);
  unit = { ...unit, pending: unit.pending + pending };
  if (isToBeJudged(rollout, run)) unit.awaitsVerdicts = true;
  if (news.among) unit = count(state, rollout, unit, { ...news, isLast: !run.conversation });
  keep(state, rollout, run, unit);
  if (run.conversation) timeConversation(state, rollout, unit);
}

/** A run that has ended is no longer waited for. */
function leave(state: Records, rollout: Rollout, run: Evaluation): void {
  const { tally, among = [] } = newsOfVerdicts(rollout, run);
  const isJudgeable = run.end?.outcome === 'completed' && rollout.criteria.length > 0;
  tell(state, rollout, run, isJudgeable ? { tally, among: ['completed', ...among] } : {}, -1);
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
  const rollout = rolloutCounting(state, after);
  if (rollout && before) measure(state, rollout, before, after);
  if (!rollout || rollout.end) return;
  const lines = linesOf(state, rollout);
  if (!before) {
    if (after.conversation) tell(state, rollout, after, {}, 1);
    const ends = join(state, [after.agent, 'ends'], lines.ends, after);
    state.put(rolloutLines, keyOf(rollout), { ends, verdicts: lines.verdicts });
    if (ends.joined === ends.taken + 1) timeRollout(state, after.agent);
    return;
  }
  if (!before.end) {
    if (wasTaken(lines.ends, after)) tell(state, rollout, after, newsOfEnd(after));
    if (wasTaken(lines.verdicts, after)) leave(state, rollout, after);
  } else if (missedBy(rollout, before) || !missedBy(rollout, after)) return;
  else if (wasTaken(lines.verdicts, after)) tell(state, rollout, after, newsOfVerdicts(rollout, after));
  advance(state, rollout, lines);
};

function noteUnjudged(state: Records, run: Evaluation | undefined): void {
  const rollout = run && rolloutCounting(state, run);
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
