import { Command, CommandHandler, type ICommandHandler } from '@nestjs/cqrs';
import { sourceHidden } from '#libs/domain/audit/source';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import { extended } from '#libs/domain/kernel/extended';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { StateReader } from '#libs/domain/kernel/state';
import { canonical } from '#libs/event-log/format';
import type { KeyedRequest } from '#libs/writer/idempotency';
import { outcomeUnknown, Undecided } from '#libs/writer/refusals';
import type { Workspace } from '../workspaces/workspace.js';
import type { Call, CommandDefinition, RequestContext, SystemContext } from './endpoint.js';
import { Opener, Unopened } from './opener.js';
import { requireAny, requireInScope, systemSession } from './session.js';
import { hasShortIds, withFullIds } from './short-ids.js';

export interface CommandResult {
  answer: unknown;
  changed: boolean;
}

export class RunCommand extends Command<CommandResult> {
  constructor(
    readonly definition: CommandDefinition,
    readonly call: Call,
  ) {
    super();
  }
}

/** Thrown in the writer when something that `prepare` relied on is no longer so. */
const MOVED = new Undecided('What the command was prepared from has moved');

/** Authorises and runs every command. */
@CommandHandler(RunCommand)
export class RunCommandHandler implements ICommandHandler<RunCommand> {
  async execute({ definition, call }: RunCommand): Promise<CommandResult> {
    const { session, route, bytes, origin = () => '' } = call;
    const { workspace } = session;
    const { keys } = workspace;
    let { caller } = session;
    requireAny(caller, definition.permission);
    if (definition.needsSource && workspace.content.hidesSource) throw sourceHidden(definition.needsSource);
    const sent = call.input();
    const input = hasShortIds(sent) ? await withFullIds(session, sent) : sent;
    const requestContext = { workspace, caller };
    let request = keyedRequest(call, input);
    const hungUp = definition.poll && call.hangUp?.();
    let poll = hungUp && definition.poll?.(requestContext, input, hungUp);
    const opener = new Opener(workspace.content);

    for (;;) {
      const preparedIn = definition.prepare ? await prepare(definition, requestContext, input) : () => undefined;
      const reply = await workspace.writer.submit({
        actor: caller.name,
        via: caller.via,
        signedIn: caller.signedIn,
        request,
        bytes,
        open: opener.open,
        authorise(state) {
          if (hungUp?.aborted) throw new Refusal('unparseable', 'The connection was closed before the answer.');
          caller = session.callerIn(state);
          requireAny(caller, definition.permission);
          requireInScope(state, caller, route?.params, input);
        },
        decide: (context) => definition.decide(extended(context, { caller, keys }), input, preparedIn(context.state)),
        answer: (state, { command, outcome }) =>
          definition.answer({ state, caller, keys, command, origin }, input, outcome),
      });
      session.position = reply.position;
      if ('error' in reply) {
        if (reply.error instanceof Unopened) await opener.fetch(reply.error);
        if (reply.error === MOVED || reply.error instanceof Unopened) continue;
        poll?.refused();
        throw reply.error;
      }
      if (poll && reply.result.outcome === null && (await poll.again())) continue;
      const { outcome, changed } = reply.result;
      try {
        if (definition.settle) await definition.settle(requestContext, input, outcome);
        const answer = await workspace.content.open(reply.answer);
        if (!definition.amend) return { answer, changed };
        const amended = await definition.amend(systemContext(workspace, this), answer);
        if (amended === null && answer !== null) {
          // Under a key that follows from the last, so that a repeat takes the same way.
          request &&= { ...request, key: keys.digest('request', request.key) };
          // The caller's key is used, and a worker that stops must not take that for a run which it has yet to fetch.
          poll = undefined;
          continue;
        }
        if (amended !== answer) session.position = workspace.tail.length - 1;
        return { answer: amended, changed };
      } catch (error) {
        // The command is written, so the caller must not hear that nothing was.
        throw error instanceof Refusal && ['store-unavailable', 'shutting-down'].includes(error.code)
          ? outcomeUnknown()
          : error;
      }
    }
  }
}

export function systemContext(workspace: Workspace, bus: Pick<RunCommandHandler, 'execute'>): SystemContext {
  const run: SystemContext['run'] = async (actor, decide) => {
    const definition: CommandDefinition = {
      permission: 'member',
      decide,
      answer: (_context, _input, outcome) => outcome,
    };
    const call = { session: systemSession(workspace, actor), input: () => undefined };
    return (await bus.execute(new RunCommand(definition, call))).answer as never;
  };
  return { workspace, run };
}

/** Gives what the writer calls to take the result. A failure waits until then, since a repeat must not meet it. */
async function prepare(
  definition: CommandDefinition,
  requestContext: RequestContext,
  input: unknown,
): Promise<(state: StateReader) => unknown> {
  const { writer, keys, content } = requestContext.workspace;
  const relied: ((state: StateReader) => boolean)[] = [];
  const rely = <Value>(read: (state: StateReader) => Value): Value => {
    const value = read(writer.state);
    relied.push((state) => JSON.stringify(read(state)) === JSON.stringify(value));
    return value;
  };
  // Text that is erased meanwhile must not come back in a new piece.
  rely(lastErasureIn);
  let outcome: { prepared: unknown } | { error: unknown };
  try {
    outcome = { prepared: await definition.prepare?.(extended(requestContext, { keys, content, rely }), input) };
  } catch (error) {
    outcome = { error };
  }
  return (state) => {
    if (!relied.every((holds) => holds(state))) throw MOVED;
    if ('error' in outcome) throw outcome.error;
    return outcome.prepared;
  };
}

function keyedRequest({ session, route, idempotencyKey }: Call, input: unknown): KeyedRequest | undefined {
  if (idempotencyKey === undefined || !route) return undefined;
  const { digest } = session.workspace.keys;
  const asked = route.raw?.content ? digest('file', (input as { content: Uint8Array }).content) : canonical(input);
  // A repeat is answered without a new decision, so it must not pass between a member's tokens of different reach.
  const scope = session.caller.agents?.join() ?? '*';
  return {
    key: digest('request', `${session.caller.name} ${idempotencyKey}`),
    fingerprint: digest('request', `${route.method} ${route.path} ${scope} ${asked}`),
  };
}
