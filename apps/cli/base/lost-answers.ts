import { randomUUID } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import { type CallOptions, type Client, isRefusal } from '#libs/api/client';
import { connectionBroke } from './connection.js';
import { isProblem } from './errors.js';

type Method = (input: unknown, options?: CallOptions) => Promise<unknown>;

/**
 * The changes that cannot simply be asked for again: that would make a second thing, or lose a secret. The others get
 * no key, since with one even a push that changes nothing is written to the log.
 */
const ONLY_ONCE = [
  ...(['createWorkspace', 'addMember', 'issueToken', 'createAgent', 'createStagingCopy', 'forkRevision'] as const),
  ...(['requestRun', 'requestTestRun', 'createSchedule', 'createTrigger', 'rotateSecret', 'addCase'] as const),
  ...(['proposeFromRun', 'proposeForAgent', 'replyToProposal', 'rollBack', 'startTrial', 'tryProposal'] as const),
];
const PAUSES_MILLISECONDS = [200, 1000];

/** Where the answer to such a change is lost, it is sent again under the same Idempotency-Key. */
export function recoveringLostAnswers(client: Client): Client {
  return { ...client, ...Object.fromEntries(ONLY_ONCE.map((name) => [name, recovering(client[name] as Method)])) };
}

function recovering(method: Method): Method {
  return async (input, options) => {
    const keyed = { idempotencyKey: randomUUID(), ...options };
    try {
      return await method(input, keyed);
    } catch (lost) {
      if (!connectionBroke(lost) && !isProblem(lost, 'outcome-unknown')) throw lost;
      for (const milliseconds of PAUSES_MILLISECONDS) {
        await pause(milliseconds);
        try {
          return await method(input, keyed);
        } catch (error) {
          if (isRefusal(error)) throw error;
        }
      }
      // The later errors would hide that the change may have been made.
      throw lost;
    }
  };
}
