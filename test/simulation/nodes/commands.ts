import { toCandidate } from '#libs/configuration/candidate';
import { FIRST_NOTE } from '#libs/configuration/note';
import type { Context, Decision } from '#libs/domain/decision';
import { addCase, createQueue } from '#libs/domain/queues/decisions';
import { activate, createAgent } from '#libs/domain/revisions/activation';
import { fork, save } from '#libs/domain/revisions/drafts';
import { finish } from '#libs/domain/runs/reporting';
import { claimRun, requestRun } from '#libs/domain/runs/starting';
import { findRun } from '#libs/domain/runs/state';
import { createSchedule } from '#libs/domain/schedules/decisions';
import { tick } from '#libs/domain/schedules/ticking';
import { createTrigger, deliver } from '#libs/domain/triggers/decisions';
import { startLog } from '#libs/domain/workspace/decisions';
import { FORMAT_VERSION } from '#libs/event-log/format';
import { Keys } from '#libs/keys/keys';

export const agent = 'invoices';
const queue = 'invoices';
const keys = new Keys('simulated', 'default');
const candidateOf = (instructions: string) => toCandidate({ instructions, queues: [queue] }, keys.digest);

export interface Command {
  marker: string;
  schedule: string;
  webhook: string;
  /** A run that was claimed. */
  run: string;
}

export function* found(context: Context) {
  yield* startLog(context, { log: 'simulated', format: FORMAT_VERSION, key: '' }, 'admin');
  yield* createQueue(context, queue);
  yield* createAgent(context, agent, candidateOf('First.'), { note: FIRST_NOTE });
  yield* createTrigger(context, agent, { kind: 'case', queue, inDryRun: true });
  const schedule = yield* createSchedule(context, agent, { cron: '* * * * * *', overlap: 'allow' });
  return { schedule, webhook: yield* createTrigger(context, agent, { kind: 'webhook' }) };
}

/** The domain's own decisions. Each outcome is the id that the client is told. */
export const DECISIONS = {
  request: (context, { marker }) => requestRun(context, agent, { input: { request: marker } }),
  delivery: (context, { marker, webhook }) =>
    deliver(context, { trigger: webhook, id: marker, hash: marker, input: { delivery: marker } }),
  case: (context, { marker }) => addCase(context, queue, { case: marker }),
  *activation(context, { marker }) {
    const revision = yield* fork(context, agent, {});
    yield* save(context, agent, revision, { candidate: candidateOf(marker), baseVersion: 1 });
    yield* activate(context, agent, revision, { note: FIRST_NOTE });
    return revision;
  },
  claim: (context) => claimRun(context, {}, undefined),
  *finish(context, { marker, run }) {
    yield* finish(context, findRun(context.state, run), { outcome: 'completed', output: marker });
    return run;
  },
  tick: (context, { schedule }) => tick(context, schedule),
} satisfies Record<string, (context: Context, command: Command) => Decision<unknown>>;
