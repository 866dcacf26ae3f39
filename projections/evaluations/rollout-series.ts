// How a rollout's counts came to be what they are, for a chart of its arms.
import type { Fold } from '#libs/domain/kernel/fold';
import { type RecordReader, type Records, table } from '#libs/domain/kernel/state';
import { countsOf, keyOf, type Rollout, runningRollout } from '#libs/domain/releases/rollout-state';
import { whenRunEnds } from '#libs/domain/runs/state';
import type { ArmsByMeasure } from '#libs/statistics/rollout';

/** So a million units make about 130 points. */
const GROWTH = 1.1;

export interface Point {
  time: string | null;
  phase: number;
  units: number;
  measures: ArmsByMeasure;
}

export const seriesPoints = table<[agent: string, candidate: number, index: number], Point>('rollout_points');
export const seriesEnds = table<[agent: string, candidate: number], { points: number; results: number }>(
  'rollout_series_ends',
);

/** `results` grows with whatever is counted, on any measure. */
export function pointNow(state: RecordReader, rollout: Rollout, time: Point['time']): Point & { results: number } {
  const { measures, phases } = countsOf(state, rollout);
  const units = phases.reduce((sum, { control, candidate }) => sum + control.units + candidate.units, 0);
  const results = Object.values(measures).reduce((sum, arms) => sum + arms.control.trials + arms.candidate.trials, 0);
  return { time, phase: phases.length, units, measures, results };
}

function plot(state: Records, { data, time }: { data: { agent: string }; time: string }): void {
  const rollout = runningRollout(state, data.agent);
  if (!rollout) return;
  const { results, ...point } = pointNow(state, rollout, time);
  const last = state.get(seriesEnds, keyOf(rollout)) ?? { points: 0, results: 0 };
  if (results <= last.results * GROWTH) return;
  state.put(seriesPoints, [...keyOf(rollout), last.points], point);
  state.put(seriesEnds, keyOf(rollout), { points: last.points + 1, results });
}

export const seriesFold: Fold = {
  ...whenRunEnds(plot),
  RunEvaluated: plot,
  RolloutPassedOver: plot,
  ConversationSettled: plot,
};
