import type { Fold } from '../kernel/fold.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';
import { findRun } from '../runs/state.js';
import { type Approval, approvals } from './approvals.js';
import { hasUnservedFixture } from './fixtures.js';
import { type Call, calls, isRealWrite } from './state.js';

export interface CallIdentity {
  run: string;
  hash: string;
  key?: string;
}

/** The id of a write or of an approval, under its key and under its hash. A read is harmless to make again. */
const attempts = table<[run: string, hashOrKey: string], string>('call_attempts');

/** A run's latest write, and those that were in flight beside it, whose answers may have been lost with its own. */
const latestWrites = table<[run: string], string[]>('latest_writes');

function latestWritesOf(state: RecordReader, run: string): Call[] {
  return (state.get(latestWrites, [run]) ?? []).map((id) => recorded(state, calls, [id]));
}

function remember(state: Records, { run, hash, key }: CallIdentity, id: string): void {
  state.put(attempts, [run, hash], id);
  if (key !== undefined) state.put(attempts, [run, key], id);
}

export const repeatFold: Fold = {
  ApprovalRequested: (state, { data }) => remember(state, data, data.approval),
  ToolCalled(state, { data }) {
    if (data.handling === 'refused' || data.effect === 'read') return;
    if (data.approval === undefined) remember(state, data, data.call);
    const beside = latestWritesOf(state, data.run).filter(({ status }) => status === 'in-flight');
    state.put(latestWrites, [data.run], [...beside.map(({ id }) => id), data.call]);
  },
  ToolCallRepeated(state, { data: { run, call } }) {
    // This answer can be lost too.
    const latest = state.get(latestWrites, [run]) ?? [];
    if (!latest.includes(call) && isRealWrite(recorded(state, calls, [call])))
      state.put(latestWrites, [run], [...latest, call]);
  },
  ToolCallFinished(state, { data: { call: id, outcome, unheard } }) {
    // An identical call made beside it may have taken its place, yet this is the one that will be sent again.
    const call = recorded(state, calls, [id]);
    if (isRealWrite(call) && (unheard || outcome === 'unknown')) remember(state, call, id);
  },
};

export interface Attempt {
  approval?: Approval;
  call?: Call;
}

/** `id` is an approval's or a call's. */
export function attemptOf(state: RecordReader, id: string | undefined): Attempt {
  if (id === undefined) return {};
  const approval = state.get(approvals, [id]);
  return { approval, call: state.get(calls, [approval?.call ?? id]) };
}

/**
 * What a request repeats, if anything. With a key that is exact. Without one, nobody can tell whether an answer
 * arrived, so an identical request is a repeat until the run has gone on to another write.
 */
export function repeatedAttempt(state: RecordReader, { run, hash, key }: CallIdentity): Attempt {
  const keyed = key === undefined ? undefined : state.get(attempts, [run, key]);
  if (keyed !== undefined) return attemptOf(state, keyed);

  const identical = attemptOf(state, state.get(attempts, [run, hash]));
  const { approval, call } = identical;
  // Not even under a new key, since a model that hears of a failure tries again.
  if (call?.status === 'unknown') return identical;
  if (key !== undefined || (!approval && !call)) return {};
  if (!call || call.unheard || call.status === 'in-flight') return identical;
  // The run that is replayed made this write again, as after a failure.
  if (call.status === 'replayed' && hasUnservedFixture(state, findRun(state, run), hash)) return {};
  // A write that failed was not made, so it may be tried again.
  return { call: latestWritesOf(state, run).findLast((write) => write.hash === hash && write.status !== 'failed') };
}
