import type { Fold } from '../kernel/fold.js';
import { timeOn } from '../kernel/log-clock.js';
import { recorded, scanAll, type StateReader, table } from '../kernel/state.js';
import { setTimerOn } from '../kernel/timers.js';
import { calls } from './state.js';

export const LOST_CALL_TIMER = 'lost-call';

const callsInFlight = table<[node: string, call: string], string>('calls_in_flight');

export const callsInFlightFold: Fold = {
  ToolCalled(state, { data: { call, maker } }) {
    if (!maker) return;
    state.put(callsInFlight, [maker.node, call], call);
    setTimerOn('uptime', state, LOST_CALL_TIMER, call, timeOn(state, 'uptime') + maker.seconds * 1000);
  },
  ToolCallFinished(state, { data: { call } }) {
    state.delete(callsInFlight, [recorded(state, calls, [call]).node ?? '', call]);
    setTimerOn('uptime', state, LOST_CALL_TIMER, call, undefined);
  },
};

export function callsInFlightOn(state: StateReader, node: string): string[] {
  return [...scanAll(state, callsInFlight, [node], (call) => [node, call])];
}
