import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPError } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import {
  type CallToolResult,
  CallToolResultSchema,
  ErrorCode,
  ListToolsResultSchema,
  McpError,
  type Tool,
  ToolListChangedNotificationSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { LIMITS } from '#libs/configuration/limits';
import { version } from '#libs/package/manifest';
import type { Access } from './access.js';
import { ConnectorDown, ConnectorError, TOO_LARGE } from './connector-error.js';
import { HttpTransport } from './http-transport.js';
import { markIntegers, withoutLongBounds } from './long-integers.js';
import type { ConnectorSettings } from './settings.js';
import { StdioTransport } from './stdio-transport.js';

/** A program may be slow to start, however quick its calls are meant to be. */
const LEAST_SECONDS_TO_CONNECT = 20;
const LONGEST_QUOTE = 2000;

interface Route {
  settings: ConnectorSettings;
  /** Where a command runs. */
  folder: string;
  access: Access;
  /** Hears of each line that a command writes to its standard error. Most are never read. */
  onDiagnostic: (line: () => string) => void;
}

function transportFor({ settings, folder, access, onDiagnostic }: Route): Transport {
  if ('url' in settings) return new HttpTransport(settings.url, access);
  const hear = (line: string): void => onDiagnostic(() => access.redact(line));
  return new StdioTransport({ ...settings, env: access.values, folder, onDiagnostic: hear });
}

/** One connection to a connector. It carries one request at a time, so a fault in it fails that request alone. */
export class Session {
  private client: Client | undefined;
  private closing: Promise<unknown> | undefined;
  private failRequest: (error: unknown) => void = () => {};

  constructor(
    private readonly route: Route,
    private readonly onToolsChanged: () => void,
  ) {}

  /** Does nothing while it is connected. */
  async connect(): Promise<Client> {
    // Before the call is recorded, so that a token that cannot be had leaves no write in doubt.
    await this.route.access.oauth?.token();
    if (this.client) return this.client;
    const client = new Client({ name: 'revline', version });
    this.client = client;
    client.setNotificationHandler(ToolListChangedNotificationSchema, this.onToolsChanged);
    client.onclose = () => {
      if (this.client === client) this.client = undefined;
    };
    // Other errors, such as a stray line on standard output, leave the request able to succeed.
    client.onerror = (error) => {
      const isFatal = error.message.includes(TOO_LARGE) || error.message.startsWith('SSE stream disconnected');
      if (isFatal && this.client === client) this.failRequest(error);
    };
    const seconds = Math.max(this.route.settings.timeoutSeconds, LEAST_SECONDS_TO_CONNECT);
    try {
      await this.attempt(client.connect(transportFor(this.route), { timeout: seconds * 1000 }));
    } catch (error) {
      this.disconnect();
      throw new ConnectorDown(this.explain(error, seconds).message);
    }
    return client;
  }

  async listTools(): Promise<Tool[]> {
    const tools: Tool[] = [];
    let cursor: string | undefined;
    for (let pages = 0; pages < LIMITS.listItems && tools.length <= LIMITS.listItems; pages++) {
      const page = await this.request((client, options) =>
        client.request({ method: 'tools/list', params: { cursor } }, ListToolsResultSchema, options),
      );
      tools.push(...page.tools);
      cursor = page.nextCursor;
      if (!cursor && tools.length <= LIMITS.listItems) return withoutLongBounds(this.route.access.redact(tools));
    }
    throw new ConnectorError(`lists more than the limit of ${LIMITS.listItems} tools or pages`);
  }

  async callTool(name: string, input: Record<string, unknown>, schema?: Tool['inputSchema']): Promise<CallToolResult> {
    const params = { name, arguments: markIntegers(input, schema) };
    return this.request(async (client, options) =>
      this.route.access.redact(await client.request({ method: 'tools/call', params }, CallToolResultSchema, options)),
    );
  }

  /** Fails the request in progress. It resolves once a command's process has ended. */
  async close(): Promise<void> {
    this.failRequest(new ConnectorError('was closed before it answered', true));
    this.disconnect();
    await this.closing;
  }

  private async request<Reply>(send: (client: Client, options: { timeout: number }) => Promise<Reply>): Promise<Reply> {
    const { timeoutSeconds } = this.route.settings;
    for (let isRepeat = false; ; isRepeat = true) {
      const client = await this.connect();
      const hadSession = client.transport?.sessionId !== undefined;
      try {
        return await this.attempt(send(client, { timeout: timeoutSeconds * 1000 }));
      } catch (error) {
        // A server that has forgotten the session turns the request away unread, so it is safe to send again.
        const isForgotten = hadSession && error instanceof StreamableHTTPError && [400, 404].includes(error.code ?? 0);
        if (isRepeat || !isForgotten) throw this.explain(error, timeoutSeconds);
      }
    }
  }

  private async attempt<Reply>(work: Promise<Reply>): Promise<Reply> {
    try {
      return await new Promise((resolve, reject) => {
        this.failRequest = reject;
        work.then(resolve, reject);
      });
    } catch (error) {
      if (!isAnswer(error)) this.disconnect();
      throw error;
    }
  }

  private disconnect(): void {
    const { client } = this;
    this.client = undefined;
    if (client) this.closing = Promise.allSettled([this.closing, client.close()]).then(() => undefined);
  }

  private explain(error: unknown, seconds: number): ConnectorError {
    if (error instanceof ConnectorError) return error;
    const { message, code, cause } = error as Error & { code?: string | number; cause?: { code?: string } };
    if (isAnswer(error))
      return new ConnectorError(
        `answered: ${this.route.access.redact(message).slice(0, LONGEST_QUOTE).toWellFormed()}`,
      );
    if (code === ErrorCode.RequestTimeout) return new ConnectorError(`gave no answer in ${seconds} s`, true);
    if (code === ErrorCode.ConnectionClosed) return new ConnectorDown('ended before it answered', true);
    if (message.includes(TOO_LARGE))
      return new ConnectorError(`sent a reply past the limit of ${LIMITS.toolReplyBytes / 2 ** 20} MiB`, true);
    if (error instanceof StreamableHTTPError && [502, 503, 504].includes(Number(code)))
      return new ConnectorDown(`answered with HTTP status ${code}`, true);
    if (error instanceof StreamableHTTPError && Number(code) >= 300)
      return new ConnectorError(`answered with HTTP status ${code}`, Number(code) >= 500);
    if (code === 'ENOENT' || code === 'EACCES') return new ConnectorError(`has a command that cannot be run (${code})`);
    if (cause?.code === 'ECONNREFUSED' || cause?.code === 'ENOTFOUND')
      return new ConnectorDown(`cannot be reached (${cause.code})`);
    return new ConnectorDown('broke off, or did not answer as MCP does', true);
  }
}

/**
 * A JSON-RPC error from the connector, as opposed to one that an SDK made in the absence of any answer. The code for
 * a closed connection is also the one that many servers give to any error, so there the words decide.
 */
function isAnswer(error: unknown): boolean {
  if (!(error instanceof McpError) || error.code === Number(ErrorCode.RequestTimeout)) return false;
  return error.code !== Number(ErrorCode.ConnectionClosed) || !error.message.endsWith('Connection closed');
}
