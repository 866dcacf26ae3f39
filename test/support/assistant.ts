import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';

/** The SDK's own client, on the assistants' endpoint. */
export async function connectAssistant(url: string, token: string) {
  const client = new Client({ name: 'test', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/v1/workspaces/default/mcp`), { requestInit }));

  async function text(name: string, input: Record<string, unknown> = {}) {
    const { content } = await client.callTool({ name, arguments: input });
    return (content as { text: string }[])[0].text;
  }

  return {
    tools: async () => (await client.listTools()).tools,
    text,
    /** The answer, or the refusal with its `code`. */
    call: async (name: string, input?: Record<string, unknown>) => JSON.parse(await text(name, input)),
  };
}
