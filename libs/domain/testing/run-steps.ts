// Steps for the stories of runs and cases. Unless a step names others, they are "run-1" and "case-1".
import { Configuration } from '#libs/configuration/schema';
import { recorded, type StateReader } from '../kernel/state.js';
import { addCase, createQueue, reopen } from '../queues/decisions.js';
import { cases } from '../queues/state.js';
import { type Ending, interrupt, stop } from '../runs/ending.js';
import { leases } from '../runs/in-flight.js';
import { lapse } from '../runs/leases.js';
import { finish } from '../runs/reporting.js';
import { requestRun, requestTestRun, type RunRequest } from '../runs/starting.js';
import { findRun } from '../runs/state.js';
import { claimRun, type Wanted } from '../scheduling/claiming.js';
import { createTrigger } from '../scheduling/triggers.js';
import { step, type Step, withId } from './given.js';
import { agent, anAgent } from './steps.js';

export const run = 'run-1';
export const queue = 'invoices';

export const theRun = (state: StateReader) => findRun(state, run);
export const theCase = (state: StateReader) => recorded(state, cases, ['case-1']);

export const requested = (request: RunRequest = {}, id = run) => withId(id, step(requestRun, agent, request));
export const started = (id = run) => requested({ claim: true }, id);
export const tested = (revision: number, request: Parameters<typeof requestTestRun>[3] = {}, id = run) =>
  withId(id, step(requestTestRun, agent, revision, request));

/** `id` is that of the run, if the claim makes one for a case. */
export const claimed = (wanted: Wanted = {}, id = run) => withId(id, step(claimRun, wanted));

export const finished =
  (report: Partial<Ending> = {}, id = run): Step =>
  (context) =>
    finish(context, findRun(context.state, id), { outcome: 'completed', ...report });
export const failed = (id = run) => finished({ outcome: 'failed' }, id);
export const interrupted = (id = run) => step(interrupt, id);
export const stopped = step(stop, agent);

export const leaseLapsed: Step = (context) => lapse(context, recorded(context.state, leases, [agent, run]));

/** An agent that has a case trigger on the queue, which takes cases in dry run too. */
export const takingCases = (config?: Partial<Configuration>, name = agent): Step => [
  anAgent({ queues: [queue], ...config }, name),
  withId(`trigger-of-${name}`, step(createTrigger, name, { kind: 'case', queue, inDryRun: true })),
];

export const aQueue = (name = queue) => step(createQueue, name);
export const aCase = (id = 'case-1', priority = 0) => withId(id, step(addCase, queue, `The input of ${id}`, priority));
export const reopened =
  (seenThrough?: number, id = 'case-1'): Step =>
  ({ state }) =>
    reopen(state, recorded(state, cases, [id]), seenThrough);
