import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { labelsOf, type SealedLabels } from '../kernel/labels.js';
import { notFound, type Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';
import type { CaseStatus, HoldReason, queueEvents } from './events.js';

export interface Queue {
  name: string;
  createdBy: string;
  createdAt: string;
  cases: Record<CaseStatus, number>;
}

export interface Case {
  id: string;
  queue: string;
  status: CaseStatus;
  priority: number;
  /** Where it was added. It keeps that age when it is reopened or handed over. */
  position: number;
  input?: Seal;
  labels?: SealedLabels;
  addedBy: string;
  addedAt: string;
  /** Its latest run. The revision is known once that has ended. */
  last?: { run: string; agent: string; revision?: number };
  /** The position at which that run ended. */
  settled?: number;
  postponedUntil?: string;
  heldFor?: HoldReason;
}

export const queues = table<[name: string], Queue>('queues');
export const cases = table<[id: string], Case>('cases');

function count(state: Records, { queue: name, status }: Case, change: number): void {
  const queue = recorded(state, queues, [name]);
  state.put(queues, [name], { ...queue, cases: { ...queue.cases, [status]: queue.cases[status] + change } });
}

function move(state: Records, id: string, changes: Pick<Case, 'status'> & Partial<Case>): void {
  const before = recorded(state, cases, [id]);
  const after = { ...before, postponedUntil: undefined, heldFor: undefined, ...changes };
  count(state, before, -1);
  count(state, after, 1);
  state.put(cases, [id], after);
}

function moveAfterRun(
  state: Records,
  {
    data: { case: id, run, agent, revision },
    position,
  }: Event<'CaseFinished' | 'CaseHeld' | 'CasePostponed' | 'CaseHandedOver'>,
  changes: Pick<Case, 'status'> & Partial<Case>,
): void {
  move(state, id, { ...changes, last: { run, agent, revision }, settled: position });
}

export const queueFold: Fold<keyof typeof queueEvents> = {
  QueueCreated(state, { data: { queue: name }, actor, time }) {
    const none = { pending: 0, postponed: 0, running: 0, held: 0, completed: 0, failed: 0 };
    state.put(queues, [name], { name, createdBy: actor, createdAt: time, cases: none });
  },
  CaseAdded(state, { data, seals, position, actor, time }) {
    const { case: id, queue, priority } = data;
    const added: Case = {
      id,
      queue,
      status: 'pending',
      priority,
      position,
      input: seals.input,
      labels: labelsOf({ data, seals }),
      addedBy: actor,
      addedAt: time,
    };
    state.put(cases, [id], added);
    count(state, added, 1);
  },
  RunRequested(state, { data: { case: id, run, agent } }) {
    if (id !== undefined) move(state, id, { status: 'running', last: { run, agent } });
  },
  CaseFinished: (state, event) => moveAfterRun(state, event, { status: event.data.outcome }),
  CaseHeld: (state, event) => moveAfterRun(state, event, { status: 'held', heldFor: event.data.reason }),
  CasePostponed: (state, event) =>
    moveAfterRun(state, event, { status: 'postponed', postponedUntil: event.data.until }),
  CaseHandedOver: (state, event) => moveAfterRun(state, event, { status: 'pending', queue: event.data.to }),
  CaseWithdrawn: (state, { data }) => move(state, data.case, { status: 'failed' }),
  CaseReopened: (state, { data }) => move(state, data.case, { status: 'pending' }),
};

export function noSuchQueue(name: string): Refusal {
  return notFound(`queue "${name}"`);
}

export function findQueue(state: RecordReader, name: string): Queue {
  const queue = state.get(queues, [name]);
  if (!queue) throw noSuchQueue(name);
  return queue;
}

export function findCase(state: RecordReader, queue: string, id: string): Case {
  findQueue(state, queue);
  const found = state.get(cases, [id]);
  if (found?.queue !== queue) throw notFound(`case ${id} in the queue "${queue}"`);
  return found;
}
