import type { Call, QueryDefinition } from './endpoint.js';
import { type Interest, waitForEvent } from './event-alarms.js';
import { waitForRoom } from './feed.js';
import { requireAny, requireInScope } from './session.js';

/** An answer with an ETag, which is not sent to a caller who has it already. */
export class Tagged {
  constructor(
    readonly tag: string,
    /** The answer with its content opened, or null if the caller has it. */
    readonly json: string | null,
    /** For a route that can wait. It must cover every event that may change the tag. */
    readonly changedBy: () => Interest['filters'] = () => [],
  ) {}

  /** For a caller that does not come over HTTP. */
  toJSON(): unknown {
    return JSON.parse(this.json ?? 'null');
  }
}

/**
 * Waits until the answer may have changed, or until the deadline, and moves the session on to the head. The caller is
 * checked again there. False if no more is to be read: the caller has hung up, or the workspace closes.
 */
export async function waitForChange(
  { session, route }: Call,
  { permission }: QueryDefinition,
  input: unknown,
  filters: Interest['filters'],
  { deadline, hungUp }: { deadline: number; hungUp: AbortSignal },
): Promise<boolean> {
  const { workspace } = session;
  const { clock, writer } = workspace;
  const interest = { filters: [...filters, { subject: `member/${session.caller.name}` }] };
  const timer = (ring: () => void): (() => void) => clock.after(deadline - clock.monotonic(), ring);
  if ((await waitForEvent(workspace, session.position, interest, hungUp, timer)) === undefined) return false;
  await waitForRoom();
  if (workspace.closing.aborted) return false;
  session.position = await writer.head();
  session.caller = session.callerIn(writer.state);
  requireAny(session.caller, permission);
  requireInScope(writer.state, session.caller, route?.params, input);
  return true;
}
