import type { Event } from '../events.js';
import type { Fold } from '../fold.js';
import { type Run, runs } from '../runs/state.js';
import { type Records, recorded, update } from '../state.js';

/** What approvals mean for one run. */
export interface Waits {
  pending: string[];
  /** Approved, and not yet made. */
  granted: string[];
  /** When the present wait began, and how long those before it took, in milliseconds. */
  since?: number;
  total: number;
}

const NO_WAITS: Waits = { pending: [], granted: [], total: 0 };

type Change = Event<'ApprovalRequested' | 'ApprovalGranted' | 'ApprovalDenied' | 'ApprovalVoided' | 'ToolCalled'>;

/** Takes the event's approval out of both lists, and puts it in the one named. */
function moveTo(list?: 'pending' | 'granted'): (state: Records, event: Change) => void {
  return (state, { data: { run: id, approval }, time }) => {
    if (approval === undefined) return;
    const run = recorded(state, runs, [id]);
    const [pending = [], granted = []] = (['pending', 'granted'] as const).map((name) => [
      ...(run.waits ?? NO_WAITS)[name].filter((each) => each !== approval),
      ...(name === list ? [approval] : []),
    ]);
    const since = pending.length > 0 ? Date.parse(time) : undefined;
    const waits = { pending, granted, since, total: waitedMilliseconds(run, time) };
    update(state, runs, [id], { waits, status: since === undefined ? 'running' : 'awaiting-approval' });
  };
}

export const waitsFold: Fold = {
  ApprovalRequested: moveTo('pending'),
  ApprovalGranted: moveTo('granted'),
  ApprovalDenied: moveTo(),
  ApprovalVoided: moveTo(),
  ToolCalled: moveTo(),
};

/** How long a run has waited for approvals by then. That time uses up none of its seconds. */
export function waitedMilliseconds({ waits = NO_WAITS }: Run, time: string): number {
  return waits.total + (waits.since === undefined ? 0 : Date.parse(time) - waits.since);
}

export function openApprovals({ waits = NO_WAITS }: Run): string[] {
  return [...waits.pending, ...waits.granted];
}
