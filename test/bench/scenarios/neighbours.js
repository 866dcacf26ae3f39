import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '#libs/api/client';
import { figure, quantile, timed } from '../harness/figure.js';
import { agentName, configuration, createAgents } from '../harness/history.js';
import { connection, load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const body = { input: { text: 'x'.repeat(480) } };

export async function* measure() {
  const revline = await startRevline();
  const { url } = revline;
  await createAgents(revline);
  const { name: workspace, token } = await revline.client.createWorkspace({ name: 'quiet' });
  await createClient({ url, workspace, token }).createAgent({ name: 'payer', config: configuration() });
  const milliseconds = scaled(6000);

  /** One request at a time, commands and reads in turn. */
  async function quiet() {
    const requests = [
      request('POST', '/agents/payer/runs', body, { workspace, token }),
      request('GET', '/agents/payer/active', undefined, { workspace, token }),
    ];
    const { send, close } = connection(url);
    const times = [];
    for (const end = performance.now() + milliseconds; performance.now() < end; await sleep(5))
      times.push(await timed(() => send(requests[times.length % 2])));
    close();
    return quantile(times, 0.99);
  }
  const settle = () => revline.client.listRuns({ order: 'desc', limit: 1 });
  const flood = () =>
    load(url, (send, index) => send(request('POST', `/agents/${agentName(index)}/runs`, body)), {
      milliseconds,
      settle,
    });

  const { alone, beside } = await inRounds({
    alone: quiet,
    beside: async () => (await Promise.all([quiet(), flood()]))[0],
  });
  const row = {
    work: "A quiet workspace's 99th percentile, beside one flooded by 64 connections",
    unit: 'ms',
    samples: beside,
  };
  yield figure({ ...row, reference: { name: 'alone', samples: alone }, atMost: 5, ceiling: 100 });
  await revline.stop();
}
