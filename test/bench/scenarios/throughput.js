import { figure } from '../harness/figure.js';
import { agentName, AGENTS, createAgents } from '../harness/history.js';
import { load, request } from '../harness/load.js';
import { startFloor, startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';
import { viewsCaughtUp } from '../harness/views.js';

const forEachAgent = (make) => Array.from({ length: AGENTS }, (_, index) => make(agentName(index)));

export async function* measure() {
  const revline = await startRevline();
  await createAgents(revline);
  const floor = await startFloor(await revline.client.getActiveRevision({ agent: agentName(0) }));

  async function against(requests, settle) {
    const work = (send, index) => send(requests[index % AGENTS]);
    for (const { url } of [floor, revline]) await load(url, work, { milliseconds: 1000 });
    const milliseconds = scaled(5000);
    return inRounds({
      bare: () => load(floor.url, work, { milliseconds }),
      ours: () => load(revline.url, work, { milliseconds, settle }),
    });
  }
  const rates = (results) => results.map(({ perSecond }) => perSecond);

  for (const [path, work] of [
    ['active', 'Reads of a 2 KB active revision'],
    ['release', 'Reads of its release'],
  ]) {
    const reads = await against(forEachAgent((agent) => request('GET', `/agents/${agent}/${path}`)));
    yield figure({
      work,
      unit: '/s',
      samples: rates(reads.ours),
      reference: { name: 'bare Fastify', samples: rates(reads.bare) },
      atLeast: 0.65,
    });
  }

  const input = { text: 'x'.repeat(480) };
  const settle = () => revline.client.listRuns({ order: 'desc', limit: 1 }).then(() => viewsCaughtUp(revline.url));
  const writes = await against(
    forEachAgent((agent) => request('POST', `/agents/${agent}/runs`, { input })),
    settle,
  );
  yield figure({
    work: 'Durable commands (run requests of 500 bytes)',
    unit: '/s',
    samples: rates(writes.ours),
    reference: { name: 'Fastify and SQLite', samples: rates(writes.bare) },
    atLeast: 0.33,
  });
  yield figure({ work: 'Their 99th percentile', unit: 'ms', samples: writes.ours.map(({ p99 }) => p99), atMost: 25 });
  yield figure({ work: 'Peak memory under that load', unit: 'MB', samples: [(await revline.usage()).peakMegabytes] });
  await Promise.all([revline.stop(), floor.stop()]);
}
