import { type Approval, approvals } from '../approvals/state.js';
import type { Fold } from '../fold.js';
import { type RecordReader, type Records, recorded, table } from '../state.js';
import { type Call, calls, isRealWrite } from './state.js';

export interface CallIdentity {
  run: string;
  hash: string;
  key?: string;
}

/** The id of a real write or of an approval, under its key and under its hash. Other calls are harmless to repeat. */
const attempts = table<[run: string, hashOrKey: string], string>('call_attempts');

function remember(state: Records, { run, hash, key }: CallIdentity, id: string): void {
  state.put(attempts, [run, hash], id);
  if (key !== undefined) state.put(attempts, [run, key], id);
}

export const repeatFold: Fold = {
  ApprovalRequested: (state, { data }) => remember(state, data, data.approval),
  ToolCalled(state, { data }) {
    if (isRealWrite(data) && data.approval === undefined) remember(state, data, data.call);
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
 * What a request repeats, if anything. With a key that is exact. Without one, an identical request is a repeat
 * unless the first one's caller has had its answer, or is still there to get it.
 */
export function repeatedAttempt(
  state: RecordReader,
  { run, hash, key }: CallIdentity,
  isAttended: (call: string) => boolean,
): Attempt {
  const keyed = key === undefined ? undefined : state.get(attempts, [run, key]);
  if (keyed !== undefined) return attemptOf(state, keyed);

  const identical = attemptOf(state, state.get(attempts, [run, hash]));
  const { call } = identical;
  // Not even under a new key, since a model that hears of a failure tries again.
  if (call?.status === 'unknown') return identical;
  if (key !== undefined) return {};
  if (!call || call.unheard) return identical;
  return call.status === 'in-flight' && (call.approval !== undefined || !isAttended(call.id)) ? identical : {};
}
