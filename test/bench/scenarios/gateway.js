import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { figure, medianTime } from '../harness/figure.js';
import { startRevline } from '../harness/processes.js';
import { onCleanUp, scratchFolder } from '../harness/scratch.js';
import { inRounds, scaled } from '../harness/settings.js';

const WARM_UP_CALLS = 300;
const shop = {
  command: process.execPath,
  args: [fileURLToPath(new URL('../../../examples/refund-desk/shop.js', import.meta.url))],
};

/** The SDK gives every request one signal, on which fetch's listeners would pile up. */
const withoutSignal = (url, init) => fetch(url, { ...init, signal: null });

async function connect(transport) {
  const client = new Client({ name: 'bench', version: '1' });
  await client.connect(transport);
  onCleanUp(() => client.close());
  return client;
}

/** The SDK's client calls the example's connector: directly over stdio, and through the gateway over HTTP. */
export async function* measure() {
  const folder = scratchFolder();
  const config = join(folder, 'revline.json');
  writeFileSync(config, JSON.stringify({ connectors: { shop: { ...shop, reads: ['find_order'] } } }));
  const { client, stop, usage } = await startRevline({ config });
  const agent = 'desk';
  await client.createAgent({
    name: agent,
    config: { instructions: 'Help.', tools: ['shop.find_order', 'shop.refund'] },
  });
  await client.promoteAgent({ agent });
  const { gateway } = await client.requestRun({ agent, claim: true, leaseSeconds: 3600 });
  const requestInit = { headers: { authorization: `Bearer ${gateway.token}` } };
  const through = await connect(
    new StreamableHTTPClientTransport(new URL(gateway.url), { requestInit, fetch: withoutSignal }),
  );
  const direct = await connect(new StdioClientTransport({ ...shop, cwd: folder }));

  for (const [kind, tool] of Object.entries({ read: 'find_order', 'real write': 'refund' })) {
    const calls = (caller, name, count) =>
      medianTime(count, async () => {
        // With no key, every write after the first would be a repeat, and not made.
        const _meta = { 'revline/key': randomUUID() };
        const { isError, content } = await caller.callTool({ name, arguments: { order: 2001 }, _meta });
        if (isError || !content[0].text.includes('2001')) throw new Error(content[0].text);
      });
    await calls(direct, tool, WARM_UP_CALLS);
    await calls(through, `shop.${tool}`, WARM_UP_CALLS);
    const before = await usage();
    const { bare, ours } = await inRounds({
      bare: () => calls(direct, tool, scaled(1000)),
      ours: () => calls(through, `shop.${tool}`, scaled(1000)),
    });
    yield figure({
      work: `A ${kind} through the gateway`,
      unit: 'ms',
      samples: ours,
      reference: { name: 'direct', samples: bare },
    });
    yield figure({
      work: 'What the gateway adds to it',
      unit: 'ms',
      samples: ours.map((time, round) => time - bare[round]),
      atMost: 5,
    });
    const spent = (await usage()).cpuMilliseconds - before.cpuMilliseconds;
    yield figure({ work: "The server's CPU time for it", unit: 'ms', samples: [spent / ours.length / scaled(1000)] });
  }
  await stop();
}
