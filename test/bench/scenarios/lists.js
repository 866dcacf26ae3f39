import { figure, medianTime } from '../harness/figure.js';
import { agentName, historyOf } from '../harness/history.js';
import { connection, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const [SHORT, LONG] = [scaled(30_000), scaled(300_000)];
const REPEATS = 40;
const agent = agentName(7);

/** Every way to take one filter or none from each group. The first in each group matches much of the history. */
function combinations(...groups) {
  return groups.reduce(
    (queries, group) => queries.flatMap((query) => [query, ...group.map((one) => `${query}&${one}`)]),
    [''],
  );
}

const LISTS = [
  {
    work: 'runs',
    path: '/runs',
    queries: combinations(
      [`agent=${agent}`],
      ['revision=2', 'revision=99999'],
      ['status=completed', 'status=failed'],
      ['group=production', 'group=test', 'source=webhook'],
      ['tool=Read'],
    ),
  },
  {
    work: 'runs as of an early position',
    path: '/runs',
    queries: combinations([`agent=${agent}`], ['status=failed']).map((query) => `${query}&asOf=2000`),
  },
  {
    work: 'events',
    path: '/events',
    queries: combinations([`agent=${agent}`], ['type=RunStarted', 'type=AgentPaused'], ['actor=admin', 'actor=ops-1']),
  },
];

async function open(events) {
  const server = await startRevline({ data: await historyOf(events) });
  const { send, close } = connection(server.url);
  return {
    isEmpty: async (address) => JSON.parse(await send(request('GET', address))).items.length === 0,
    time: (address) => medianTime(REPEATS, () => send(request('GET', address))),
    stop: () => (close(), server.stop()),
  };
}

export async function* measure() {
  const [short, long] = [await open(SHORT), await open(LONG)];
  for (const { work, path, queries } of LISTS) {
    const empty = [];
    for (const query of queries) {
      const address = `${path}?order=desc${query}`;
      if ((await short.isEmpty(address)) && (await long.isEmpty(address))) empty.push(address);
    }
    const slowest = async (side) => {
      let most = 0;
      for (const address of empty) most = Math.max(most, await side.time(address));
      return most;
    };
    for (const side of [short, long]) await slowest(side);
    const times = await inRounds({ short: () => slowest(short), long: () => slowest(long) });
    yield figure({
      work: `The slowest of ${empty.length} lists of ${work} that match nothing, at ${LONG.toLocaleString('en')} events`,
      unit: 'ms',
      samples: times.long,
      reference: { name: `at ${SHORT.toLocaleString('en')}`, samples: times.short },
      atMost: 1.5,
    });
  }
  await Promise.all([short.stop(), long.stop()]);
}
