import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '#libs/api/client';
import { figure, timed } from '../harness/figure.js';
import { configuration } from '../harness/history.js';
import { TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { scaled } from '../harness/settings.js';

const agent = 'invoices';
const SAMPLES = 20;

function megabytesIn(folder) {
  const files = readdirSync(folder, { recursive: true });
  return files.reduce((bytes, file) => bytes + statSync(join(folder, file)).size, 0) / 2 ** 20;
}

/** A node reports a closed workspace's waiting run once it has read that workspace's timers. */
async function hasReadAll({ url }, count) {
  const metrics = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${TOKEN}` } })).text();
  return metrics.match(/^revline_waiting_runs\S+ 1$/gm)?.length === count;
}

export async function* measure() {
  const count = Math.max(SAMPLES, scaled(1000));
  let server = await startRevline();
  const workspaces = [];
  const clientOf = (workspace) => createClient({ url: server.url, ...workspace });
  const creating = await timed(async () => {
    for (let index = 0; index < count; index++) {
      const { name, token } = await server.client.createWorkspace({ name: `team-${index}` });
      workspaces.push({ workspace: name, token });
      const client = clientOf(workspaces[index]);
      await client.createAgent({ name: agent, config: configuration() });
      await client.requestRun({ agent });
    }
  });
  const one = (work, unit, sample) => figure({ work, unit, samples: [sample] });
  yield one('Creating a workspace, with an agent and a run', 'ms', creating / count);
  yield one(`Peak memory of a node while it creates ${count}`, 'MB', (await server.usage()).peakMegabytes);
  await server.stop();
  yield one('Disk for each, with its views', 'MB', megabytesIn(server.data) / count);

  server = await startRevline({ data: server.data });
  const reading = await timed(async () => {
    while (!(await hasReadAll(server, count))) await sleep(100);
  });
  yield one(`Reading the timers of ${count} closed workspaces, after a start`, 's', reading / 1000);
  yield one('Peak memory of that node', 'MB', (await server.usage()).peakMegabytes);

  const samples = [];
  for (const workspace of workspaces.slice(0, SAMPLES))
    samples.push(await timed(() => clientOf(workspace).getActiveRevision({ agent })));
  yield figure({ work: 'The first request to a closed workspace', unit: 'ms', samples });
  await server.stop();
}
