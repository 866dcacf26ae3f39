import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '#libs/api/client';
import { until } from '../support/until.js';

const [workspace, agent] = ['steady', 'steady'];
const RUNS = 5;
const LEASE_SECONDS = 6;
const BEAT_MILLISECONDS = 1000;

/**
 * Starts runs with short leases, in a workspace of their own. Gives the work that sends their heartbeats to every node
 * until a signal aborts, and then lists the runs that were lost all the same.
 */
export async function steadyWorkers(nodes) {
  const { token } = await nodes[0].client.createWorkspace({ name: workspace });
  const clients = nodes.map(({ url }) => createClient({ url, token, workspace }));
  const [first] = clients;
  await first.createAgent({ name: agent, config: { instructions: 'Take your time.' } });
  for (const client of clients) await client.getAgent({ agent });
  const start = () => first.requestRun({ agent, claim: true, leaseSeconds: LEASE_SECONDS });
  const runs = await Promise.all(Array.from({ length: RUNS }, start));

  return async (signal) => {
    for (; !signal.aborted; await sleep(BEAT_MILLISECONDS)) {
      for (const { id: run, lease } of runs)
        for (const client of clients) client.heartbeat({ run, lease }).catch(() => {});
    }
    const { items } = await until(() => first.listRuns());
    return items.filter(({ reason }) => reason).map(({ id, reason }) => `lost run: ${id} ended as ${reason}`);
  };
}
