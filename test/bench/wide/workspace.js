import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { agentName, configuration, createAgents, historyOf } from '../harness/history.js';
import { TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { scratchFolder } from '../harness/scratch.js';
import { scaled } from '../harness/settings.js';
import { viewsCaughtUp } from '../harness/views.js';
import { LAYERS } from './layers.js';

const SHOP = fileURLToPath(new URL('../../../examples/refund-desk/shop.js', import.meta.url));

/** A server on this data folder, with the example's connector. */
export async function serve(data) {
  const config = join(scratchFolder(), 'revline.json');
  const shop = { command: process.execPath, args: [SHOP], reads: ['find_order'] };
  writeFileSync(config, JSON.stringify({ connectors: { shop } }));
  return { ...(await startRevline({ data, config })), token: TOKEN };
}

/** Waits until checks and the like have stopped writing, and the views have caught up. */
export async function settled({ url, client }) {
  for (let last, position; (position = (await client.getMoment()).position) !== last; last = position) await sleep(100);
  await viewsCaughtUp(url);
}

/** Lays every layer over a server's history, and gives what each made, by the layer's name. */
export async function layOver(server) {
  const layers = Object.entries(LAYERS).map(async ([name, lay]) => [name, await lay(server.client)]);
  const made = Object.fromEntries(await Promise.all(layers));
  await settled(server);
  return made;
}

async function withLayers(server) {
  await server.client.forkRevision({ agent: agentName(7), config: configuration(-1), activate: true });
  return { ...server, made: await layOver(server) };
}

/** The layers over the agents of a history with no runs, and over one of a million events. */
export async function openSides() {
  const [small, large] = [await serve(scratchFolder()), await serve(await historyOf(scaled(1_000_000)))];
  await createAgents(small);
  const sides = await Promise.all([small, large].map(withLayers));
  return { small: sides[0], large: sides[1] };
}
