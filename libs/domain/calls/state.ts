import type { Fold } from '../kernel/fold.js';
import { notFound, type Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, table, update } from '../kernel/state.js';
import { casesThatWrote } from '../queues/waiting.js';
import { runs } from '../runs/state.js';
import type { Effect } from '../tools/events.js';
import type { callEvents, CallRefusal, CallStatus, Handling } from './events.js';

export interface Call {
  id: string;
  run: string;
  agent: string;
  revision: number;
  tool: string | null;
  /** In place of `tool`, for one that the revision does not list. */
  name?: Seal;
  effect: Effect | null;
  hash: string;
  arguments: Seal;
  handling: Handling;
  status: CallStatus;
  reason?: CallRefusal;
  approval?: string;
  member?: string;
  node?: string;
  calledAt: string;
  finishedAt?: string;
  reply?: Seal;
  unheard?: boolean;
  settled?: { by: string; at: string; note?: Seal };
}

export const calls = table<[id: string], Call>('calls');

export const callFold: Fold<keyof typeof callEvents> = {
  ToolCalled(state, { data: { call: id, key, maker, ...data }, seals, time }) {
    const status = data.handling === 'real' ? 'in-flight' : data.handling;
    state.put(calls, [id], { id, ...data, ...seals, status, node: maker?.node, calledAt: time });
  },
  ToolCallFinished: (state, { data: { call, outcome, unheard }, seals, time }) =>
    update(state, calls, [call], { status: outcome, unheard, reply: seals.reply, finishedAt: time }),
  ToolCallRepeated: (state, { data }) => update(state, calls, [data.call], { unheard: false }),
  ToolCallSettled(state, { data: { call, outcome }, seals: { note }, actor: by, time: at }) {
    // The run has not heard that it was made. One that was not made may simply be tried again.
    update(state, calls, [call], { status: outcome, unheard: outcome === 'succeeded', settled: { by, at, note } });
  },
};

/** What a run's record keeps of its calls. */
export const toolUseFold: Fold = {
  ToolCalled(state, { data: { run: id, tool, handling } }) {
    if (tool === null || handling === 'refused') return;
    const { tools = [], start } = recorded(state, runs, [id]);
    if (!tools.includes(tool)) update(state, runs, [id], { tools: [...tools, tool] });
    if (handling === 'simulated' && start?.mode === 'live') update(state, runs, [id], { disarmed: true });
  },
};

export const caseWritesFold: Fold = {
  ToolCalled(state, { data }) {
    const id = isRealWrite(data) ? recorded(state, runs, [data.run]).case : undefined;
    if (id !== undefined) state.put(casesThatWrote, [id], true);
  },
};

export function isRealWrite({ handling, effect }: Pick<Call, 'handling' | 'effect'>): boolean {
  return handling === 'real' && effect !== 'read';
}

export function noSuchCall(id: string): Refusal {
  return notFound(`call ${id}`);
}

export function findCall(state: RecordReader, id: string): Call {
  const call = state.get(calls, [id]);
  if (!call) throw noSuchCall(id);
  return call;
}
