// A small MCP server over stdio. Its orders are fixed, and it keeps refunds in refunds.jsonl, in its working folder.
import { appendFile } from 'node:fs/promises';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const ORDERS = new Map([
  [2001, { item: 'Kettle', amount: 40, daysOld: 12 }],
  [2002, { item: 'Lamp', amount: 25, daysOld: 75 }],
]);

function findOrder(order) {
  if (!ORDERS.has(order)) throw new Error(`There is no order ${order}.`);
  return { order, ...ORDERS.get(order) };
}

const reply = (text) => ({ content: [{ type: 'text', text }] });
const shop = new McpServer({ name: 'shop', version: '1.0.0' });
const inputSchema = { order: z.int().describe("The order's number.") };

shop.registerTool('find_order', { description: 'Looks up an order.', inputSchema }, ({ order }) =>
  reply(JSON.stringify(findOrder(order))),
);

shop.registerTool('refund', { description: 'Pays back an order in full.', inputSchema }, async ({ order }) => {
  const { amount } = findOrder(order);
  await appendFile('refunds.jsonl', `${JSON.stringify({ order, amount })}\n`);
  return reply(`Paid back ${amount} for order ${order}.`);
});

await shop.connect(new StdioServerTransport());
