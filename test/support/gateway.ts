import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Client } from '#libs/api/client';
import { CALL_KEY, CALL_RECEIPT, type CallReceipt } from '#libs/api/gateway';
import type { Claim } from '#libs/api/routes/runs';
import { until } from './until.js';

/** A claimed run, with the SDK's own MCP client on its gateway. */
export class HeldRun {
  private constructor(
    readonly claim: Claim,
    readonly mcp: McpClient,
  ) {}

  /** `url` is the server's, where it has moved since the claim. */
  static async of(claimed: Partial<Claim> | null | Promise<Partial<Claim> | null>, url?: string) {
    const claim = (await claimed) as Claim;
    const { gateway } = claim;
    const mcp = new McpClient({ name: 'test', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${gateway.token}` } };
    const address = new URL(new URL(gateway.url).pathname, url ?? gateway.url);
    await mcp.connect(new StreamableHTTPClientTransport(address, { requestInit }));
    return new HeldRun(claim, mcp);
  }

  get id() {
    return this.claim.id;
  }

  get report() {
    return { run: this.claim.id, lease: this.claim.lease };
  }

  async call(name: string, input = {}, { key, signal }: { key?: string; signal?: AbortSignal } = {}) {
    const _meta = { [CALL_KEY]: key };
    const result = await this.mcp.callTool({ name, arguments: input, _meta }, undefined, { signal });
    const { status, id, repeat } = (result._meta?.[CALL_RECEIPT] ?? {}) as Partial<CallReceipt>;
    const [text, note] = (result.content as { text: string }[]).map((block) => block.text);
    return { id, status, repeat, isError: result.isError ?? false, text, note };
  }
}

export async function eventually<Found>(find: () => Found | Promise<Found>): Promise<NonNullable<Found>> {
  return until(async () => (await find()) || Promise.reject(new Error(`It never came to pass: ${find}`)));
}

/** The id of the approval that a run is about to wait for. */
export async function askedApproval(client: Client, run: string) {
  return eventually(async () => (await client.listApprovals({ run, status: 'pending' })).items[0]?.id);
}
