import type { Mode } from '#libs/domain/agents/settings';
import type { RunFollower } from '#libs/domain/evaluations/fold';
import { criteriaOf, type Evaluation } from '#libs/domain/evaluations/state';
import { add, issueTally, subtract, type Tally } from '#libs/domain/evaluations/tally';
import type { Event } from '#libs/domain/kernel/event';
import type { Fold } from '#libs/domain/kernel/fold';
import { recorded, type RecordReader, type Records, table, update } from '#libs/domain/kernel/state';

/** The runs of one mode that started in some time, and the sums of those that have completed or failed. */
export interface Started {
  runs: number;
  ended: Tally;
}

export const NONE_STARTED: Record<Mode, Started> = { live: { runs: 0, ended: {} }, 'dry-run': { runs: 0, ended: {} } };

/**
 * One stretch of a revision in production, as the active one or as a candidate, with the runs that started from then
 * until its next. A post-mortem reads these sums wherever its window holds a whole stint.
 */
export interface Stint {
  position: number;
  time: string;
  /** The position of the revision's stint before this one. */
  previous?: number;
  /** `withdrawn` is a rollback from it or a stop of its rollout. `completed` leads straight into its next stint. */
  end?: { position: number; time: string; how: 'withdrawn' | 'replaced' | 'completed' };
  byMode: Record<Mode, Started>;
  /** When its earliest and its latest run started. */
  first?: string;
  last?: string;
  firstBad?: { run: string; startedAt: string; failed: boolean };
}

export const stints = table<[agent: string, revision: number, position: number], Stint>('stints');
export const latestStints = table<[agent: string, revision: number], number>('latest_stints');
/** The revision that was last withdrawn, until the next release. */
export const withdrawals = table<[agent: string], number>('withdrawals');

/** Latest first. */
export function* stintsOf(state: RecordReader, agent: string, revision: number): Generator<Stint, void> {
  for (let position = state.get(latestStints, [agent, revision]); position !== undefined;) {
    const stint = recorded(state, stints, [agent, revision, position]);
    yield stint;
    position = stint.previous;
  }
}

/** The latest one that had begun, or else the first: a reported run's clock may be behind. */
export function stintWhen(
  state: RecordReader,
  { agent, revision }: { agent: string; revision: number },
  hadBegun: (stint: Stint) => boolean,
): Stint {
  for (const stint of stintsOf(state, agent, revision))
    if (hadBegun(stint) || stint.previous === undefined) return stint;
  throw new Error(`Revision ${revision} of "${agent}" has never been in production`);
}

export function endedTally(state: RecordReader, run: Evaluation | undefined): Tally {
  const outcome = run?.end?.outcome;
  if (!run || (outcome !== 'completed' && outcome !== 'failed')) return {};
  return { runs: 1, failed: Number(outcome === 'failed'), ...issueTally(run.missed, criteriaOf(state, run)) };
}

export const countInStints: RunFollower = (state, before, after) => {
  const change = subtract(endedTally(state, after), endedTally(state, before));
  if (before && !Object.values(change).some(Boolean)) return;
  const { run, agent, revision, mode, startedAt } = after;
  const stint = stintWhen(state, after, ({ position, time }) =>
    after.reported ? time <= startedAt : position < after.position,
  );
  const { first = startedAt, last = startedAt, firstBad, byMode } = stint;
  const isFirstBad = (change.failed === 1 || change.issues === 1) && !(firstBad && firstBad.startedAt <= startedAt);
  update(state, stints, [agent, revision, stint.position], {
    byMode: {
      ...byMode,
      [mode]: { runs: byMode[mode].runs + Number(!before), ended: add(byMode[mode].ended, change) },
    },
    first: startedAt < first ? startedAt : first,
    last: startedAt > last ? startedAt : last,
    firstBad: isFirstBad ? { run, startedAt, failed: change.failed === 1 } : firstBad,
  });
};

type Beginning = Event<'RevisionActivated' | 'RevisionRolledBack' | 'RolloutStarted'>;

function begin(state: Records, { type, data: { agent, revision }, position, time }: Beginning): void {
  if (type !== 'RevisionRolledBack') state.delete(withdrawals, [agent]);
  const previous = state.get(latestStints, [agent, revision]);
  state.put(stints, [agent, revision, position], { position, time, previous, byMode: NONE_STARTED });
  state.put(latestStints, [agent, revision], position);
}

function end(
  state: Records,
  { data: { agent }, position, time }: Beginning | Event<'RolloutEnded'>,
  revision: number,
  how: NonNullable<Stint['end']>['how'],
): void {
  if (how === 'withdrawn') state.put(withdrawals, [agent], revision);
  update(state, stints, [agent, revision, recorded(state, latestStints, [agent, revision])], {
    end: { position, time, how },
  });
}

const ROLLOUT_ENDINGS = { completed: 'completed', stopped: 'withdrawn', superseded: 'replaced' } as const;

export const stintFold: Fold = {
  RevisionActivated(state, event) {
    if (event.data.previous !== null) end(state, event, event.data.previous, 'replaced');
    begin(state, event);
  },
  RevisionRolledBack(state, event) {
    end(state, event, event.data.previous, 'withdrawn');
    begin(state, event);
  },
  RolloutStarted: begin,
  RolloutEnded: (state, event) => end(state, event, event.data.revision, ROLLOUT_ENDINGS[event.data.ending]),
};
