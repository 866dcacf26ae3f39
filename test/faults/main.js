// npm run faults [-- --seconds 120 --seed N --sabotage NAME]
import { randomInt } from 'node:crypto';
import { createReadStream, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { seededRandom } from '../simulation/random.js';
import { until } from '../support/until.js';
import { check } from './checker.js';
import { Clients, wire } from './clients.js';
import { Cluster } from './cluster.js';
import { FAULTS } from './faults.js';
import { SABOTAGE } from './sabotage.js';
import { steadyWorkers } from './steady-workers.js';

const CLIENTS = 32;
const CALM_MILLISECONDS = 1000;

const text = (fallback) => ({ type: 'string', default: fallback });
const { values } = parseArgs({
  options: { seconds: text('120'), seed: text(String(randomInt(1e9))), sabotage: text() },
});
const [seconds, seed] = [Number(values.seconds), Number(values.seed)];
if (!(seconds > 0 && seconds <= 3600 && Number.isInteger(seed)) || (values.sabotage && !SABOTAGE[values.sabotage])) {
  console.error(`--seconds is 1 to 3600, --seed a whole number, and --sabotage one of ${Object.keys(SABOTAGE)}.`);
  process.exit(2);
}

/** Goes round the kinds of fault until the time is up, and at least once. A broken writer needs none. */
async function harm({ nodes, database }, random) {
  if (values.sabotage) return sleep(seconds * 1000);
  const [faults, start] = [Object.entries(FAULTS), performance.now()];
  for (let count = 0; count < faults.length || performance.now() - start < seconds * 1000; count++) {
    await sleep(CALM_MILLISECONDS * (0.5 + random()));
    for (const node of nodes) node.requireRunning();
    const [name, fault] = faults[count % faults.length];
    console.log(`${((performance.now() - start) / 1000).toFixed(1).padStart(6)} s  ${name}`);
    await fault(nodes[Math.floor(random() * nodes.length)], database);
  }
  await sleep(CALM_MILLISECONDS);
}

/** Every node takes commands again, and the schedule ticks on, with no help. */
async function recovered({ nodes }) {
  const since = new Date().toISOString();
  for (const { client } of nodes) await until(() => client.requestRun({ agent: 'invoices' }));
  await until(async () => {
    const { items } = await nodes[0].client.listEvents({ type: 'TickFired', since, limit: 1 });
    if (items.length === 0) throw new Error('The schedule no longer ticks');
  });
}

async function exported(cluster) {
  await cluster.revline('export', '--out', 'export');
  const folder = join(cluster.folder, 'export');
  const log = [];
  for await (const line of createInterface(createReadStream(join(folder, 'events.jsonl')))) log.push(JSON.parse(line));
  const key = readFileSync(join(folder, 'verifier-key'), 'utf8').trim();
  const faults = await cluster.revline('verify', 'export', '--key', key).then(
    () => [],
    ({ stdout, stderr }) => [`the export does not verify: ${stdout}${stderr}`],
  );
  return { log, faults };
}

function report(attempts, log) {
  const count = (kind, outcome) => attempts.filter((one) => one.kind === kind && one.outcome === outcome).length;
  const kinds = ['request', 'delivery', 'case', 'activation', 'claim', 'finish', 'read'];
  const outcomes = (kind) =>
    Object.fromEntries(['ok', 'unwritten', 'unknown'].map((name) => [name, count(kind, name)]));
  console.table(Object.fromEntries(kinds.map((kind) => [kind, outcomes(kind)])));
  console.log(
    `${log.length} events, with ${log.filter(({ entry }) => entry.type === 'TickFired').length} ticks fired.`,
  );
  return kinds.filter((kind) => count(kind, 'ok') === 0).map((kind) => `nothing to check: no ${kind} succeeded`);
}

console.log(`Seed ${seed}: 3 nodes on PostgreSQL, ${CLIENTS} clients, ${seconds} s.`);
const cluster = new Cluster(values.sabotage);
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => cluster.remove().then(() => process.exit(1)));
try {
  await cluster.create();
  const clients = new Clients(cluster.nodes, await wire(cluster.nodes[0].client), seededRandom(seed));
  const stop = new AbortController();
  const work = values.sabotage ? async () => [] : await steadyWorkers(cluster.nodes);
  const working = work(stop.signal);
  const running = Array.from({ length: CLIENTS }, () => clients.run(stop.signal));
  await harm(cluster, seededRandom(seed + 1)).finally(() => stop.abort());
  await Promise.all(running);
  const lost = await working;
  await recovered(cluster);

  const { log, faults } = await exported(cluster);
  const findings = [
    ...check(clients.attempts, log),
    ...lost,
    ...faults,
    ...report(clients.attempts, log),
    ...clients.surprises,
  ];
  for (const finding of findings.slice(0, 20)) console.log(finding);
  console.log(findings.length === 0 ? 'Every promise held, and the export verifies.' : `${findings.length} findings.`);
  process.exitCode = findings.length === 0 ? 0 : 1;
} finally {
  await cluster.remove();
}
