import { setTimeout as sleep } from 'node:timers/promises';
import { PostgresCluster, postgresPrograms, sql } from '../../support/postgres-cluster.js';
import { figure, timed } from '../harness/figure.js';
import { agentName, AGENTS, createAgents } from '../harness/history.js';
import { load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { onCleanUp } from '../harness/scratch.js';
import { inRounds, scaled } from '../harness/settings.js';

const key = 'the-key-that-the-benchmark-nodes-share';
const forEachAgent = (make) => Array.from({ length: AGENTS }, (_, index) => make(agentName(index)));
const writes = forEachAgent((agent) => request('POST', `/agents/${agent}/runs`, { input: { text: 'x'.repeat(480) } }));
const reads = forEachAgent((agent) => request('GET', `/agents/${agent}/active`));
const TURNS_HELD = "SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted";

function drive({ url, client }, requests, options) {
  const settle = () => client.listRuns({ order: 'desc', limit: 1 });
  return load(url, (send, index) => send(requests[index % AGENTS]), { milliseconds: scaled(5000), settle, ...options });
}

/** Freezes a busy node at a moment when it holds the turn, and times a command on the other. */
async function heldUpBy(frozen, other, database) {
  for (;;) {
    const busy = drive(frozen, writes, { connections: 8, milliseconds: 300 });
    await sleep(150);
    frozen.signal('SIGSTOP');
    try {
      await sleep(50);
      if ((await sql(database, TURNS_HELD)).length > 0)
        return (await timed(() => other.client.requestRun({ agent: agentName(0) }))) / 1000;
    } finally {
      frozen.signal('SIGCONT');
      // The node that lost its turn may refuse the commands that were in it.
      await busy.catch(() => undefined);
    }
  }
}

export async function* measure() {
  if (!postgresPrograms) return console.error("Skipped, because PostgreSQL's server is not installed: postgres");
  const cluster = new PostgresCluster();
  onCleanUp(() => cluster.remove());
  const { url: store } = await cluster.create({ durable: true });
  const [alone, one] = [await startRevline(), await startRevline({ store, key })];
  for (const node of [alone, one]) await createAgents(node);

  for (const [work, requests, atLeast] of [
    ['Reads on PostgreSQL', reads],
    ['Durable commands on PostgreSQL', writes, 0.5],
  ]) {
    for (const node of [alone, one]) await drive(node, requests, { milliseconds: 1000 });
    const rate = (node) => async () => (await drive(node, requests)).perSecond;
    const { sqlite, postgres } = await inRounds({ sqlite: rate(alone), postgres: rate(one) });
    yield figure({ work, unit: '/s', samples: postgres, reference: { name: 'SQLite', samples: sqlite }, atLeast });
  }
  await alone.stop();

  const other = await startRevline({ store, key });
  const { both } = await inRounds({
    both: () => Promise.all([one, other].map((node) => drive(node, writes, { connections: 32 }))),
  });
  yield figure({
    work: 'Durable commands on two nodes together',
    unit: '/s',
    samples: both.map(([left, right]) => left.perSecond + right.perSecond),
  });
  yield figure({
    work: "The lesser node's share of them",
    unit: '%',
    samples: both.map(([left, right]) => (100 * Math.min(left.count, right.count)) / (left.count + right.count)),
    atLeast: 33.4,
  });

  const { frozen } = await inRounds({ frozen: () => heldUpBy(one, other, store) });
  yield figure({
    work: 'A command, while the other node is frozen in its turn',
    unit: 's',
    samples: frozen,
    atMost: 10,
  });
  await Promise.all([one.stop(), other.stop()]);
  await cluster.remove();
}
