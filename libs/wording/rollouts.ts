import type { Rollout } from '#libs/api/routes/releases/rollouts';
import type { Run } from '#libs/api/routes/runs';
import type { Phase } from '#libs/domain/releases/rollout-events';
import { count } from './words.js';

export const PHASES_EXAMPLE = '10:50,25:150:30m,50';

/** Reads PERCENT[:RUNS][:MINUTESm], with commas between. Undefined if it is not that. The server checks the ranges. */
export function phasesIn(text: string): Phase[] | undefined {
  const phases: Phase[] = [];
  for (const part of text.split(',')) {
    const [, percent, runs, minutes] = /^(\d*\.?\d+)%?(?::(\d+))?(?::(\d*\.?\d+)m)?$/.exec(part.trim()) ?? [];
    if (!percent) return undefined;
    phases.push({ percent: +percent, ...(runs && { runs: +runs }), ...(minutes && { minutes: +minutes }) });
  }
  return phases;
}

/** Such as "10% for 50 units and 30 minutes". */
export function phaseText({ percent, runs, minutes }: Phase): string {
  const needs = [runs !== undefined && count(runs, 'unit'), minutes !== undefined && count(minutes, 'minute')];
  const length = needs.filter(Boolean).join(' and ');
  return `${percent}% ${length ? `for ${length}` : 'until a person acts'}`;
}

/** The candidate's rate less the control's, such as "+12 points (-3.5 to +27)". An interval that rules nothing out is left off. */
export function differenceText({ difference, interval }: Rollout['measures'][number]): string | null {
  const points = (rate: number): string =>
    (100 * rate).toLocaleString('en-US', { maximumFractionDigits: 1, signDisplay: 'exceptZero' });
  // The verdict turns on a bound's side of 0, which rounding must not hide.
  const bound = (rate: number): string =>
    rate !== 0 && points(rate) === '0' ? `just ${rate > 0 ? 'above' : 'below'} 0` : points(rate);
  const range = interval[1] - interval[0] < 2 ? ` (${interval.map(bound).join(' to ')})` : '';
  return difference === null ? null : `${points(difference)} points${range}`;
}

/** Such as "candidate", or "not counted". Null where no rollout had a part in the run. */
export function rolloutPartOf({ counted, arm }: Run): string | null {
  return counted === false ? 'not counted' : arm;
}

/** For whoever is about to roll back, and may mean a candidate that has gone already. */
export function stopWarning(rollout: Rollout | null | undefined, active: number): string | undefined {
  if (rollout?.status !== 'stopped' || rollout.control !== active) return undefined;
  return `The rollout of revision ${rollout.candidate} has been stopped already. A rollback withdraws revision ${active} too.`;
}
