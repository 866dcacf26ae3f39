import type { Decision } from '../kernel/decision.js';
import type { Event } from '../kernel/event.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type Records, update } from '../kernel/state.js';
import { type Run, runs, type Waits } from './state.js';

const NO_WAITS: Waits = { pending: [], granted: [] };

type Change = Event<'ApprovalRequested' | 'ApprovalGranted' | 'ApprovalDenied' | 'ApprovalVoided' | 'ToolCalled'>;

/** Takes the event's approval out of both lists, and puts it in the one named. */
function moveTo(list?: 'pending' | 'granted'): (state: Records, event: Change) => void {
  return (state, { data: { run: id, approval } }) => {
    if (approval === undefined) return;
    const run = recorded(state, runs, [id]);
    const [pending = [], granted = []] = (['pending', 'granted'] as const).map((name) => [
      ...(run.waits ?? NO_WAITS)[name].filter((each) => each !== approval),
      ...(name === list ? [approval] : []),
    ]);
    const status = pending.length > 0 ? 'awaiting-approval' : 'running';
    update(state, runs, [id], { waits: { pending, granted }, status });
  };
}

export const waitsFold: Fold = {
  ApprovalRequested: moveTo('pending'),
  ApprovalGranted: moveTo('granted'),
  ApprovalDenied: moveTo(),
  ApprovalVoided: moveTo(),
  ToolCalled: moveTo(),
};

export function openApprovals({ waits = NO_WAITS }: Run): string[] {
  return [...waits.pending, ...waits.granted];
}

export function* voidApprovals(run: Run): Decision {
  for (const approval of openApprovals(run))
    yield { type: 'ApprovalVoided', data: { run: run.id, agent: run.agent, approval } };
}
