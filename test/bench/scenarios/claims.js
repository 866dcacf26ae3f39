import { setTimeout as sleep } from 'node:timers/promises';
import { figure, median, timed } from '../harness/figure.js';
import { connection, load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled, settings } from '../harness/settings.js';

const [agent, queue] = ['payer', 'invoices'];
const addCase = request('POST', `/queues/${queue}/cases`, { input: { text: 'x'.repeat(480) } });
const claim = (more) => request('POST', '/runs/claim', { leaseSeconds: 86_400, ...more });

async function withBacklog(count) {
  const revline = await startRevline();
  const { client, url } = revline;
  await client.createQueue({ name: queue });
  await client.createAgent({ name: agent, config: { instructions: 'Pay.', queues: [queue] } });
  await client.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
  const settle = () => client.listRuns({ limit: 1 }).then(() => client.getQueue({ queue }));
  const fill = (cases) => load(url, (send) => send(addCase), { count: cases, settle });
  await fill(count);
  return { ...revline, settle, fill };
}

/** From sending a request until a worker that was waiting holds the claim: two durable commits. */
async function requestToClaim({ url }) {
  const [caller, worker] = [connection(url), connection(url)];
  const times = [];
  for (let index = 0; index < scaled(300); index++) {
    const claimed = worker.send(claim({ waitSeconds: 30 }));
    await sleep(10);
    times.push(await timed(() => Promise.all([caller.send(request('POST', `/agents/${agent}/runs`)), claimed])));
  }
  for (const { close } of [caller, worker]) close();
  return median(times);
}

/** Claims in bursts, with the backlog filled up again between them, so that it stays near its size. */
async function claimsPerSecond({ url, fill, settle }) {
  const [bursts, count, bytes] = [scaled(10), 200, claim()];
  const take = async (send) => {
    if ((await send(bytes)).length === 0) throw new Error('A claim got no case');
  };
  let seconds = 0;
  for (let burst = 0; burst < bursts; burst++) {
    seconds += count / (await load(url, take, { count, settle })).perSecond;
    await fill(count);
  }
  return (bursts * count) / seconds;
}

export async function* measure() {
  const idle = await withBacklog(0);
  const { latency } = await inRounds({ latency: () => requestToClaim(idle) });
  yield figure({ work: 'From a request to its claim, when idle', unit: 'ms', samples: latency, atMost: 5 });
  await idle.stop();

  const many = Math.max(1000, scaled(100_000));
  const [short, long] = [await withBacklog(1000), await withBacklog(many)];
  // Both are warmed alike, or the one that took longer to fill would look faster.
  for (let round = 0; round < settings.rounds; round++) for (const side of [short, long]) await claimsPerSecond(side);
  const rates = await inRounds({ short: () => claimsPerSecond(short), long: () => claimsPerSecond(long) });
  yield figure({
    work: `Claims with ${many.toLocaleString('en')} cases waiting`,
    unit: '/s',
    samples: rates.long,
    reference: { name: 'with 1,000', samples: rates.short },
    atLeast: 0.67,
  });
  await Promise.all([short.stop(), long.stop()]);
}
