import type { Mode } from '../agents/settings.js';
import type { Envelope } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';

/** What an agent had in production, from one change until the next. A report is held against it. */
export interface Period {
  position: number;
  time: string;
  mode: Mode;
  revisions: number[];
}

const periods = table<[agent: string, index: number], Period>('production_periods');
const latestPeriods = table<[agent: string], number>('latest_production_periods');
/** The position at which a revision first came into production. */
const debuts = table<[agent: string, revision: number], number>('production_debuts');

export function periodNow(state: RecordReader, agent: string): Period {
  return recorded(state, periods, [agent, recorded(state, latestPeriods, [agent])]);
}

/** The last period that `hadBegun` holds for. Most reports are of the latest, so that is tried first. */
export function periodWhen(
  state: RecordReader,
  agent: string,
  hadBegun: (period: Period) => boolean,
): Period | undefined {
  let found: Period | undefined;
  let [low, high] = [0, recorded(state, latestPeriods, [agent])];
  for (let index = high; low <= high; index = Math.ceil((low + high) / 2)) {
    const period = recorded(state, periods, [agent, index]);
    if (hadBegun(period)) [found, low] = [period, index + 1];
    else high = index - 1;
  }
  return found;
}

export function debutOf(state: RecordReader, agent: string, revision: number): number | undefined {
  return state.get(debuts, [agent, revision]);
}

export function beginPeriod(
  state: Records,
  { data: { agent }, position, time }: Envelope & { data: { agent: string } },
  changes: Partial<Pick<Period, 'mode' | 'revisions'>>,
): void {
  const latest = state.get(latestPeriods, [agent]);
  const before = latest === undefined ? { mode: 'dry-run' as const, revisions: [] } : periodNow(state, agent);
  const index = (latest ?? -1) + 1;
  state.put(periods, [agent, index], { ...before, ...changes, position, time });
  state.put(latestPeriods, [agent], index);
  for (const revision of changes.revisions ?? [])
    if (debutOf(state, agent, revision) === undefined) state.put(debuts, [agent, revision], position);
}

export const productionHistoryFold: Fold = {
  RevisionActivated: (state, event) => beginPeriod(state, event, { revisions: [event.data.revision] }),
  RevisionRolledBack: (state, event) => beginPeriod(state, event, { revisions: [event.data.revision] }),
  RolloutStarted: (state, event) => beginPeriod(state, event, { revisions: [event.data.control, event.data.revision] }),
  RolloutEnded(state, event) {
    const { agent, revision } = event.data;
    beginPeriod(state, event, { revisions: periodNow(state, agent).revisions.filter((each) => each !== revision) });
  },
  AgentPromoted: (state, event) => beginPeriod(state, event, { mode: 'live' }),
  AgentReturnedToDryRun: (state, event) => beginPeriod(state, event, { mode: 'dry-run' }),
};
