import { Backlog, type Waiting } from '../kernel/backlog.js';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type State, table } from '../kernel/state.js';
import { setTimer } from '../kernel/timers.js';
import { HIGHEST_PRIORITY } from './events.js';
import { cases } from './state.js';

export const POSTPONEMENT_TIMER = 'postponement';

/** A lane for each queue. */
export const pendingCases = new Backlog('pending_cases');

/** The cases that a revision left completed, failed or held, and that have stayed so. */
export const handledCases = table<[agent: string, revision: number, id: string], string>('handled_cases');

/** The cases of which some run wrote for real. */
export const casesThatWrote = table<[id: string], true>('cases_that_wrote');

function placeOf(state: State, id: string): Waiting {
  const { queue, priority, position } = recorded(state, cases, [id]);
  return { lane: queue, rank: HIGHEST_PRIORITY - priority, since: position, id };
}

function beginWaiting(state: State, { data }: { data: { case: string } }): void {
  pendingCases.add(state, placeOf(state, data.case));
}

function noteHandled(state: State, { data }: Event<'CaseFinished' | 'CaseHeld'>): void {
  state.put(handledCases, [data.agent, data.revision, data.case], data.case);
}

export const pendingFold: Fold<never, State> = {
  CaseAdded: beginWaiting,
  RunRequested(state, { data }) {
    if (data.case !== undefined) pendingCases.remove(state, placeOf(state, data.case));
  },
  CaseFinished: noteHandled,
  CaseHeld: noteHandled,
  CasePostponed: (state, { data }) => setTimer(state, POSTPONEMENT_TIMER, data.case, Date.parse(data.until)),
  CaseHandedOver: beginWaiting,
  CaseWithdrawn(state, { data }) {
    if (data.was === 'pending') pendingCases.remove(state, placeOf(state, data.case));
    else setTimer(state, POSTPONEMENT_TIMER, data.case, undefined);
  },
  CaseReopened(state, event) {
    const { id, last } = recorded(state, cases, [event.data.case]);
    if (last?.revision) state.delete(handledCases, [last.agent, last.revision, id]);
    setTimer(state, POSTPONEMENT_TIMER, id, undefined);
    beginWaiting(state, event);
  },
};
