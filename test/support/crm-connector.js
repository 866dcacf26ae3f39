// An MCP server for tests. It notes each call in calls.jsonl before it answers, and misbehaves on request.
// With a port as its argument it speaks Streamable HTTP on loopback, and otherwise stdio.
import { randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const PAGE = 2;
const TOOLS = [
  { name: 'find_customer', description: 'Finds a customer.', annotations: { readOnlyHint: true } },
  { name: 'refund', description: 'Refunds an order.', annotations: { destructiveHint: false } },
  { name: 'delete_customer', description: 'Deletes a customer.' },
].map((tool) => ({ ...tool, inputSchema: { type: 'object' } }));

if (existsSync('down')) process.exit(1);

function list({ params }) {
  const dropped = existsSync('dropped') ? readFileSync('dropped', 'utf8') : '';
  const tools = TOOLS.filter(({ name }) => name !== dropped);
  const end = Number(params?.cursor ?? 0) + PAGE;
  return { tools: tools.slice(end - PAGE, end), nextCursor: end < tools.length ? String(end) : undefined };
}

async function call({ params: { name, arguments: input } }, { requestInfo }) {
  const token = requestInfo?.headers.authorization ?? process.env.CRM_TOKEN;
  appendFileSync('calls.jsonl', `${JSON.stringify({ name, input, token })}\n`);
  const text = (said) => ({ content: [{ type: 'text', text: said }] });
  switch (input.behave) {
    case 'wait':
      while (!existsSync('release')) await sleep(10, undefined, { ref: false });
      break;
    case 'die':
      return process.exit(1);
    case 'huge':
      return text('x'.repeat(5 * 2 ** 20));
    case 'throw':
      throw Object.assign(new Error(`${token} is not allowed`), { code: input.code });
    case 'fail':
      return { ...text(`${token} is not allowed`), isError: true };
    case 'echo':
      console.error('x'.repeat(100_000) + `\n${process.argv.join(' ')} ${JSON.stringify(input)}`.repeat(1000));
      return text(process.argv.join(' '));
    case 'environment':
      return text(JSON.stringify({ names: Object.keys(process.env), folder: process.cwd() }));
  }
  return text(`${name} is call ${readFileSync('calls.jsonl', 'utf8').split('\n').length - 1}`);
}

async function serve(transport) {
  const server = new Server({ name: 'crm', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, list);
  server.setRequestHandler(CallToolRequestSchema, call);
  await server.connect(transport);
  return transport;
}

if (!/^\d+$/.test(process.argv[2])) await serve(new StdioServerTransport());
else {
  const { StreamableHTTPServerTransport } = await import('@modelcontextprotocol/sdk/server/streamableHttp.js');
  const sessions = new Map();
  const http = createServer(async (request, response) => {
    const known = request.headers['mcp-session-id'];
    const id = known ?? randomUUID();
    if (!known) sessions.set(id, await serve(new StreamableHTTPServerTransport({ sessionIdGenerator: () => id })));
    if (sessions.has(id)) await sessions.get(id).handleRequest(request, response);
    else response.writeHead(404).end();
  });
  http.listen(Number(process.argv[2]), '127.0.0.1', () => console.log(http.address().port));
}
