import { randomUUID } from 'node:crypto';
import type * as mcp from '@modelcontextprotocol/sdk/types.js';
import type { FastifyReply } from 'fastify';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { isJsonObject, STRING_OR_NUMBER } from '#libs/configuration/json';
import { Refusal } from '#libs/domain/kernel/refusal';
import { version } from '#libs/package/manifest';
import { invalidAt, parseBody } from './json-body.js';
import { LongAnswer } from './mcp-long-answer.js';
import type { Request } from './request.js';

/** The tools that one authenticated caller has. */
export interface ToolServer {
  /** Who that is, so that one caller cannot cancel another's request. */
  caller: string;
  listTools(): Promise<mcp.Tool[]>;
  /** `gone` aborts when the client hangs up or cancels. */
  callTool(params: mcp.CallToolRequest['params'], gone: AbortSignal): Promise<mcp.CallToolResult>;
  /** As a result, so that the model reads it. */
  refuseCall(refusal: Refusal): mcp.CallToolResult | Promise<mcp.CallToolResult>;
}

export function said(text: string, isError: boolean): mcp.CallToolResult {
  return { content: [{ type: 'text', text }], isError };
}

let protocol: typeof mcp | undefined;

/**
 * MCP over Streamable HTTP, for tools only. The SDK gives the schemas, but its server is not used: that needs either
 * a session that one node holds, or a new server and transport for every request.
 */
export class McpEndpoint {
  private readonly open = new Map<string, AbortController>();

  constructor(private readonly explain: (error: unknown) => Refusal) {}

  async respond(server: ToolServer, request: Request, reply: FastifyReply): Promise<void> {
    const schemas = (protocol ??= await import('@modelcontextprotocol/sdk/types.js'));
    const spoken = request.headers['mcp-protocol-version']?.toString();
    if (spoken !== undefined && !schemas.SUPPORTED_PROTOCOL_VERSIONS.includes(spoken)) {
      const supported = schemas.SUPPORTED_PROTOCOL_VERSIONS.join(', ');
      throw new Refusal('unparseable', `That MCP-Protocol-Version is not supported. Send one of ${supported}.`);
    }
    if (request.method !== 'POST') return void reply.code(405).header('allow', 'POST').send();
    const { message, refusal } = readMessage(request.body ?? Buffer.alloc(0));
    // The session's id only keeps apart the request ids of two clients. Nothing else is held under it.
    const nameOf = (id: unknown): string => JSON.stringify([server.caller, request.headers['mcp-session-id'], id]);
    if (!schemas.isJSONRPCRequest(message)) {
      if (!schemas.JSONRPCMessageSchema.safeParse(message).success)
        throw new Refusal('unparseable', 'The body is not a JSON-RPC 2.0 message. Connect with an MCP client.');
      const cancelled = schemas.CancelledNotificationSchema.safeParse(message).data;
      if (cancelled) this.open.get(nameOf(cancelled.params.requestId))?.abort();
      return void reply.code(202).send();
    }

    const answer = new LongAnswer(reply, message);
    switch (message.method) {
      case 'initialize': {
        const asked = schemas.SUPPORTED_PROTOCOL_VERSIONS.find((each) => each === message.params?.protocolVersion);
        const protocolVersion = asked ?? schemas.LATEST_PROTOCOL_VERSION;
        reply.header('mcp-session-id', randomUUID());
        return answer.succeed({
          protocolVersion,
          capabilities: { tools: {} },
          serverInfo: { name: 'revline', version },
        });
      }
      case 'ping':
        return answer.succeed({});
      case 'tools/list':
        return answer.succeed({ tools: await server.listTools() });
      case 'tools/call': {
        const { error } = schemas.CallToolRequestParamsSchema.safeParse(message.params);
        if (error) return answer.fail(schemas.ErrorCode.InvalidParams, listFaults(faultsOf(error)));
        if (refusal) return answer.succeed(await server.refuseCall(refusal));
        // As they were sent: the schema's copy of the arguments would lack a key named "__proto__".
        const params = message.params as mcp.CallToolRequest['params'];
        const gone = this.track(nameOf(message.id), reply);
        try {
          return answer.succeed(await answer.during(server.callTool(params, gone)));
        } catch (error) {
          if (gone.aborted) return answer.fail(schemas.ErrorCode.InternalError, 'The request was cancelled.');
          if (!reply.raw.headersSent) throw error;
          return answer.fail(schemas.ErrorCode.InternalError, this.explain(error).message);
        }
      }
      default:
        return answer.fail(schemas.ErrorCode.MethodNotFound, 'This server offers only tools.');
    }
  }

  private track(name: string, { raw }: FastifyReply): AbortSignal {
    const gone = new AbortController();
    if (raw.destroyed) return AbortSignal.abort();
    this.open.set(name, gone);
    raw.once('close', () => {
      if (this.open.get(name) === gone) this.open.delete(name);
      if (!raw.writableEnded) gone.abort();
    });
    return gone.signal;
  }
}

/** Such as 6.02e23, whose few digits a double keeps. */
const SHORT_FLOAT = /^-?\d(?:\.\d{1,14})?e/i;

/** A JSON-RPC message. A call whose values cannot be kept exactly is still answered, so that its model learns why. */
function readMessage(body: Buffer): { message: unknown; refusal?: Refusal } {
  try {
    const message = parseBody(body);
    return { message, refusal: longIntegerIn(body.toString()) };
  } catch (error) {
    if (!(error instanceof Refusal) || error.code !== 'invalid') throw error;
    const text = new TextDecoder().decode(body);
    const message: unknown = JSON.parse(text);
    if (!isJsonObject(message) || message.method !== 'tools/call') throw error;
    return { message, refusal: longIntegerIn(text) ?? error };
  }
}

/** Even one that a double holds, since a client in JavaScript has rounded the model's number to just such a one. */
function longIntegerIn(text: string): Refusal | undefined {
  for (const [token] of text.matchAll(STRING_OR_NUMBER)) {
    if (!(Math.abs(Number(token)) > Number.MAX_SAFE_INTEGER) || SHORT_FLOAT.test(token)) continue;
    const advice = 'is too long to travel as a number, and may have been rounded. Send the exact digits in quotes';
    return invalidAt([], `The number ${token.slice(0, 100)} ${advice}`);
  }
  return undefined;
}
