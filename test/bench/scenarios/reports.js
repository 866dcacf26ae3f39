import { randomUUID } from 'node:crypto';
import { v7 } from 'uuid';
import { figure } from '../harness/figure.js';
import { agentName, createAgents } from '../harness/history.js';
import { load, request } from '../harness/load.js';
import { startFloor, startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';
import { viewsCaughtUp } from '../harness/views.js';

const BATCH = 100;

function report(index) {
  const now = new Date().toISOString();
  const run = { id: randomUUID(), agent: agentName(index), revision: 1, startedAt: now, endedAt: now };
  return { ...run, outcome: 'completed', input: { text: 'x'.repeat(240) }, output: 'y'.repeat(100) };
}

/** The SDKs give their runs ids in order of time. */
const ordered = (index) => ({ ...report(index), id: v7() });

const labelled = (index) => ({ ...report(index), conversation: randomUUID(), user: `u-${index % 9973}`, tags: ['eu'] });

export async function* measure() {
  const servers = [await startRevline(), await startRevline(), await startRevline()];
  for (const server of servers) await createAgents(server);
  const floor = await startFloor();
  const single = request('POST', `/agents/${agentName(0)}/runs`, { input: { text: 'x'.repeat(480) } });

  const batchesOf = (make) => async (send, batch) => {
    const runs = Array.from({ length: BATCH }, (_, index) => ({
      ...make(batch * BATCH + index),
      agent: agentName(batch),
    }));
    const answer = String(await send(request('POST', '/reports', { runs })));
    if (/"(refused|duplicate)"/.test(answer)) throw new Error(answer);
  };
  const reporting = ({ url, client }, make, milliseconds) =>
    load(url, batchesOf(make), {
      connections: 8,
      milliseconds,
      settle: () => client.listRuns({ order: 'desc', limit: 1 }).then(() => viewsCaughtUp(url)),
    });
  const sides = (milliseconds) => ({
    bare: () => load(floor.url, (send) => send(single), { milliseconds }),
    plain: () => reporting(servers[0], report, milliseconds),
    ordered: () => reporting(servers[2], ordered, milliseconds),
    labelled: () => reporting(servers[1], labelled, milliseconds),
  });
  for (const warmUp of Object.values(sides(1000))) await warmUp();
  const results = await inRounds(sides(scaled(5000)));

  const runsOf = (rounds) => rounds.map(({ perSecond }) => perSecond * BATCH);
  const reference = { name: 'Fastify and SQLite', samples: results.bare.map(({ perSecond }) => perSecond) };
  yield figure({
    work: 'Reported runs of 500 bytes in batches of 100, until they can be listed',
    unit: '/s',
    samples: runsOf(results.plain),
    reference,
    atLeast: 0.35,
  });
  yield figure({
    work: 'The same with ids in order of time, as the SDKs make them',
    unit: '/s',
    samples: runsOf(results.ordered),
    reference,
  });
  yield figure({
    work: 'The same with a conversation, a user and a tag',
    unit: '/s',
    samples: runsOf(results.labelled),
    reference,
  });
  await Promise.all([...servers, floor].map((each) => each.stop()));
}
