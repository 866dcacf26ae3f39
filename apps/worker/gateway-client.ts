import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport, StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import {
  type CallToolResult,
  type ContentBlock,
  ErrorCode,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { CALL_KEY } from '#libs/api/gateway';
import type { Claim } from '#libs/api/routes/runs';
import { jsonKeepingDigits } from '#libs/configuration/json';
import { version } from '#libs/package/manifest';
import { reliably } from './reliably.js';

/** The gateway sends progress while a call waits, so a silence this long is a broken connection. */
const SILENCE_MILLISECONDS = 45_000;

/** A run's gateway, across broken connections and restarts of the server. */
export class GatewayClient {
  private client: Client | undefined;

  constructor(
    private readonly gateway: Claim['gateway'],
    private readonly signal: AbortSignal,
  ) {}

  async listTools(): Promise<Tool[]> {
    const listed = await this.request((client, options) => client.listTools(undefined, options));
    if (listed instanceof Error) throw listed;
    return listed.tools;
  }

  /** Every attempt carries one key, so the gateway makes a write once however often it is sent. */
  async callTool(name: string, input: Record<string, unknown>): Promise<CallToolResult> {
    const result = await this.request((client, options, key) =>
      client.callTool({ name, arguments: input, _meta: { [CALL_KEY]: key } }, undefined, options),
    );
    if (result instanceof Error) return { content: [{ type: 'text', text: result.message }], isError: true };
    return result as CallToolResult;
  }

  async close(): Promise<void> {
    const { client } = this;
    this.client = undefined;
    await client?.close();
  }

  /** A request that the gateway will never take gives its error. A closed gateway is left to the heartbeat. */
  private request<Result>(
    send: (client: Client, options: RequestOptions, key: string) => Promise<Result>,
  ): Promise<Result | Error> {
    return reliably(this.signal, async ({ signal, idempotencyKey }) => {
      const options = { signal, timeout: SILENCE_MILLISECONDS, resetTimeoutOnProgress: true, onprogress() {} };
      try {
        return await send(this.client ?? (await this.connect(signal)), options, idempotencyKey);
      } catch (error) {
        if (isUnacceptable(error)) return error;
        await this.close();
        throw error;
      }
    });
  }

  private async connect(signal: AbortSignal): Promise<Client> {
    const { url, token } = this.gateway;
    const client = (this.client = new Client({ name: 'revline-worker', version }));
    // The SDK leaves a request whose stream broke to its timeout. Closing fails it now.
    client.onerror = ({ message }) => void (message.startsWith('SSE stream disconnected') && client.close());
    const requestInit = { headers: { authorization: `Bearer ${token}` } };
    await client.connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }), { signal });
    return client;
  }
}

function isUnacceptable(error: unknown): error is Error {
  if (error instanceof McpError) return error.code === Number(ErrorCode.InvalidParams);
  return error instanceof StreamableHTTPError && [400, 404, 413, 422].includes(error.code ?? 0);
}

/** Some connectors repeat their data as text, and others give only a summary there. */
export function textOf({ content, structuredContent: data }: CallToolResult): string {
  const texts = content.map(blockText);
  if (data !== undefined && !texts.some((text) => repeats(text, data))) texts.push(JSON.stringify(data));
  return texts.length > 0 ? texts.join('\n') : '{}';
}

function repeats(text: string, data: object): boolean {
  // Data must be an object, so connectors put a plain text under one key, such as `result`.
  const values = Object.values(data);
  if (values.length === 1 && values[0] === text) return true;
  try {
    return JSON.stringify(jsonKeepingDigits(text)) === JSON.stringify(data);
  } catch {
    return false;
  }
}

function blockText(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  return block.type === 'resource' && 'text' in block.resource ? block.resource.text : `(${block.type}, not shown)`;
}
