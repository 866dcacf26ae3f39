import { hostname } from 'node:os';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '#libs/configuration/limits';
import type { Connector } from '#libs/connectors/connector';
import { ConnectorDown, ConnectorError } from '#libs/connectors/connector-error';
import { Connectors } from '#libs/connectors/connectors';
import type { Session } from '#libs/connectors/session';
import {
  type CallEnd,
  decideCall,
  finishCall,
  type Line,
  type NewCall,
  type Progress,
} from '#libs/domain/calls/decisions';
import { planCall } from '#libs/domain/calls/plan';
import { attemptOf } from '#libs/domain/calls/repeats';
import { findCall } from '#libs/domain/calls/state';
import { splitToolName } from '#libs/domain/tools/catalog';
import type { Credential } from '#libs/domain/tools/credentials';
import { canonical } from '#libs/event-log/format';
import { newId } from '#libs/keys/random';
import { shuttingDown } from '#libs/writer/refusals';
import { waitForEvent } from '../../platform/bus/event-alarms.js';
import { DataFolder } from '../../platform/config/data-folder.js';
import { said } from '../../platform/http/mcp.js';
import { type ReactorContext, runThroughOutages } from '../../platform/timers/reactor.js';
import { revealCredential } from './credentials.js';
import { type Heard, resultOf } from './results.js';

/** Beyond a connector's timeout, the time that a call's maker gets to reconnect and to record the outcome. */
const GRACE_SECONDS = 30;
const HEARD_BYTES = 4 * LIMITS.toolReplyBytes;
const HEARD_MILLISECONDS = 600_000;

export interface ToolRequest {
  run: string;
  tool: string;
  arguments: Record<string, unknown>;
  key?: string;
  /** Aborts once nobody listens for the answer. A call that has been sent goes on. */
  gone: AbortSignal;
}

/** Takes the tool calls of one workspace on this node through their decisions, and to their connectors. */
export class CallDispatcher {
  /** The same after a restart, and for no two nodes at once, since one process holds a data folder. */
  readonly node: string;
  /** The requests in hand, by the id that their call has or would have. */
  private readonly inHand = new Map<string, Promise<unknown>>();
  /** In memory only, so that a call that is sent again gets its reply with no consent to record it. */
  private readonly heard = new LRUCache<string, Heard>({ maxSize: HEARD_BYTES, ttl: HEARD_MILLISECONDS });

  constructor(
    private readonly reactor: ReactorContext,
    private readonly connectors: Connectors,
    folder: DataFolder,
  ) {
    const place = `${hostname()} ${folder.path}`;
    this.node = reactor.workspace.keys.digest('node', place).slice(0, 16);
  }

  isInHand(call: string): boolean {
    return this.inHand.has(call);
  }

  async idle(): Promise<void> {
    await Promise.allSettled(this.inHand.values());
  }

  /** While it waits, it rejects once the caller has gone or the workspace closes. */
  call({ gone, key, ...request }: ToolRequest): Promise<CallToolResult> {
    const { digest } = this.reactor.workspace.keys;
    const hash = digest('tool-call', canonical([request.tool, request.arguments]));
    const call: NewCall = {
      ...request,
      id: newId(),
      hash,
      key: key === undefined ? undefined : digest('tool-call', `${hash} ${key}`),
    };
    const done = this.carry(call, gone).finally(() => this.inHand.delete(call.id));
    this.inHand.set(call.id, done);
    return done;
  }

  private async carry(call: NewCall, gone: AbortSignal): Promise<CallToolResult> {
    const { workspace } = this.reactor;
    for (;;) {
      // Only a forecast, which says whether to open a session first.
      const plan = planCall(workspace.writer.state, call);
      const step = await (plan.next === 'real' ? this.connect(call, plan.credential, gone) : this.decide(call, gone));
      if (step.next === 'answer') return resultOf(workspace, step.call, call, this.heard.get(step.call));
      if (step.next === 'ended') return said(`The call to ${call.tool} was not made, since its run has ended.`, true);
      if (step.next === 'wait') await this.waitFor((call.awaited = step.awaited), gone);
    }
  }

  private decide(call: NewCall, gone: AbortSignal, line?: Line): Promise<Progress> {
    gone.throwIfAborted();
    return this.reactor.run('@gateway', (context) => decideCall(context, { ...call, line }));
  }

  private async connect(call: NewCall, held: Credential | undefined, gone: AbortSignal): Promise<Progress> {
    const { workspace } = this.reactor;
    const { connector: name } = splitToolName(call.tool);
    const connector = this.connectors.find(workspace.name, name);
    const credential = held?.encrypted;
    if (!connector) return this.decide(call, gone, { credential, failure: 'connector-down' });
    const secret = held && (await revealCredential(workspace, held));
    if (held && !secret) return this.decide(call, gone, { credential, failure: 'no-credential' });

    const maker = { node: this.node, seconds: connector.settings.timeoutSeconds + GRACE_SECONDS };
    try {
      return await connector.withSession(secret, gone, async (session) => {
        const progress = await this.decide(call, gone, { credential, maker });
        return progress.next === 'send' ? this.send(call, connector, session, gone) : progress;
      });
    } catch (error) {
      if (!(error instanceof ConnectorError)) throw error;
      this.hear(call.id, { fault: `"${name}" ${error.message}.` });
      return this.decide(call, gone, { credential, failure: 'connector-down' });
    }
  }

  private async send(
    { id, tool, arguments: input }: NewCall,
    connector: Connector,
    session: Session,
    gone: AbortSignal,
  ): Promise<Progress> {
    const { workspace } = this.reactor;
    const { name } = splitToolName(tool);
    const listed = this.connectors.contactWith(connector).tools?.find((each) => each.name === name);
    let end: Omit<CallEnd, 'unheard'>;
    try {
      const reply = await session.callTool(name, input, listed?.inputSchema);
      const fits = this.hear(id, { reply }) <= LIMITS.valueBytes;
      end = { outcome: reply.isError ? 'failed' : 'succeeded', reply: fits ? reply : undefined };
    } catch (error) {
      if (!(error instanceof ConnectorError)) throw error;
      this.hear(id, { fault: `"${connector.name}" ${error.message}.` });
      end = { outcome: error.mayHaveActed ? 'unknown' : 'failed' };
      if (error instanceof ConnectorDown) end.connectorDown = connector.name;
    }
    const recording = runThroughOutages(this.reactor, '@gateway', (context) =>
      finishCall(context, id, { ...end, unheard: gone.aborted }),
    );
    // Nothing is lost with a read's outcome, so its caller is spared the wait for a second commit.
    if (workspace.writer.isSuspect() || findCall(workspace.writer.state, id).effect !== 'read') await recording;
    else recording.catch((error: unknown) => workspace.logger.error({ err: error }, 'a read was not recorded'));
    return { next: 'answer', call: id };
  }

  /** Returns its size in bytes. */
  private hear(call: string, heard: Heard): number {
    const size = Buffer.byteLength(JSON.stringify(heard));
    this.heard.set(call, heard, { size });
    return size;
  }

  /** It watches the log, so the approval may be decided, or the call finished, on any node. */
  private async waitFor(awaited: string, gone: AbortSignal): Promise<void> {
    const { workspace } = this.reactor;
    const { writer, tail, closing } = workspace;
    while (!gone.aborted && !closing.aborted) {
      const { approval, call } = attemptOf(writer.state, awaited);
      const open = call ? call.status === 'in-flight' && call : approval?.status === 'pending' && approval;
      if (!open) break;
      await waitForEvent(workspace, tail.length - 1, { filters: [{ subject: `run/${open.run}` }] }, gone);
    }
    if (closing.aborted) throw shuttingDown();
  }
}
