import { randomUUID } from 'node:crypto';
import { figure, median, timed } from '../harness/figure.js';
import { connection, load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { scaled, settings } from '../harness/settings.js';

const READS = 500;
const criteria = ['critical', 'medium', 'low'].map((severity) => ({ text: `A ${severity} criterion`, severity }));

/** One revision with this many judged runs, and the span in which they ran. */
async function judgedRuns(count) {
  const server = await startRevline();
  const { client, url } = server;
  await client.createAgent({ name: 'support', config: { instructions: 'Help.', criteria } });
  const ids = (await client.getActiveRevision({ agent: 'support' })).config.criteria.map(({ id }) => id);
  const judgeOne = async (send, index) => {
    const { id, lease } = JSON.parse(await send(request('POST', '/agents/support/runs', { claim: true })));
    await send(request('POST', `/runs/${id}/finish`, { lease, outcome: 'completed' }));
    const verdicts = ids.map((criterion, at) => ({ criterion, passed: index % (7 + 2 * at) !== 0 }));
    await send(request('POST', `/runs/${id}/evaluation`, { verdicts }));
  };
  let head;
  const settle = async () => {
    const onPosition = (position) => (head = position);
    const { evaluated } = await client.getEvaluations({ agent: 'support', revision: 1 }, { onPosition });
    if (evaluated !== count) throw new Error(`${evaluated} of ${count} runs were evaluated`);
  };
  const began = Date.now();
  const { perSecond } = await load(url, judgeOne, { count, settle });
  return { ...server, count, perSecond, began, span: Date.now() - began, head };
}

/** Spread evenly over 0 to 1 and never repeated, so that no cache holds the answer. */
const scattered = (index) => (index * 0.618033988749895) % 1;

/** The same for runs that are reported in no order, over a month. */
async function reportedRuns(count) {
  const server = await startRevline();
  const { client } = server;
  await client.createAgent({ name: 'support', config: { instructions: 'Help.' } });
  const span = 30 * 86_400_000;
  const began = Date.now() - span;
  const run = { agent: 'support', revision: 1, outcome: 'completed' };
  const usage = { model: 'gpt-4o', inputTokens: 1000, outputTokens: 100 };
  for (let sent = 0; sent < count; sent += 100) {
    const runs = Array.from({ length: Math.min(100, count - sent) }, (_, index) => {
      const at = new Date(began + scattered(sent + index) * span).toISOString();
      return { ...run, id: randomUUID(), startedAt: at, endedAt: at, usage };
    });
    await client.reportRuns({ runs });
  }
  const { runs } = await client.getEvaluations({ agent: 'support', revision: 1 });
  if (runs !== count) throw new Error(`${runs} of ${count} runs were counted`);
  return { ...server, count, began, span };
}

function windowOf({ began, span }, index) {
  const at = (fraction) => new Date(began + fraction * span).toISOString();
  return `since=${at(scattered(index) / 2)}&until=${at(0.5 + scattered(index * 3) / 2)}`;
}

const QUERIES = {
  "A revision's figures": () => '',
  'Those of a time window': (side, index) => `?${windowOf(side, index)}`,
  'Those of a window, as of a position': (side, index) =>
    `?${windowOf(side, index)}&asOf=${Math.floor(side.head * (0.5 + scattered(index * 7) / 2))}`,
};

/** A round to warm up, and then the measured ones. Single reads alternate, so that a noisy spell falls on both sides. */
async function readInTurn(sides, queryOf) {
  const rounds = [];
  for (let round = 0; round <= settings.rounds; round++) {
    const readers = Object.entries(sides).map(([name, side]) => ({ name, side, times: [], ...connection(side.url) }));
    for (let index = round * READS; index < (round + 1) * READS; index++) {
      for (const { side, send, times } of readers) {
        const bytes = request('GET', `/agents/support/revisions/1/evaluations${queryOf(side, index)}`);
        times.push(await timed(() => send(bytes)));
      }
    }
    for (const { close } of readers) close();
    rounds.push(Object.fromEntries(readers.map(({ name, times }) => [name, times])));
  }
  return rounds;
}

async function growth(work, runs, few, many, queryOf) {
  const [, ...rounds] = await readInTurn({ few, many }, queryOf);
  return figure({
    work: `${work}, with ${many.count.toLocaleString('en')} ${runs}`,
    unit: 'ms',
    samples: rounds.map((round) => median(round.many)),
    reference: { name: `with ${few.count.toLocaleString('en')}`, samples: rounds.map((round) => median(round.few)) },
    atMost: 1.5,
  });
}

export async function* measure() {
  const few = await judgedRuns(scaled(10_000));
  const many = await judgedRuns(scaled(100_000));
  yield figure({ work: 'Runs started, finished and judged', unit: '/s', samples: [many.perSecond] });
  for (const [work, queryOf] of Object.entries(QUERIES)) yield await growth(work, 'judged runs', few, many, queryOf);
  await Promise.all([few.stop(), many.stop()]);

  const reported = [await reportedRuns(scaled(10_000)), await reportedRuns(scaled(100_000))];
  const work = 'Those of a time window';
  yield await growth(work, 'runs reported in no order', ...reported, QUERIES[work]);
  await Promise.all(reported.map((side) => side.stop()));
}
