import { figure, medianTime, quantile, timed } from '../harness/figure.js';
import { agentName, historyOf } from '../harness/history.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const [SHORT, LONG] = [scaled(100_000), scaled(1_000_000)];
/** Histories are written in minutes, so the latest so many events stand for a day. */
const DAY = scaled(50_000);
const REPEATS = 20;
const agent = agentName(7);

async function open(events) {
  const server = await startRevline({ data: await historyOf(events) });
  const { client } = server;
  const { position } = await client.getMoment();
  const { time: since } = await client.getMoment({ asOf: position - DAY });
  const { activeRevision: revision } = await client.getAgent({ agent });
  const { periods } = await client.getPostmortem({ agent, since });
  const busiest = periods.toSorted((one, other) => other.runs - one.runs)[0];
  if (busiest.runs === 0) throw new Error('The history has no run in its last day');
  return {
    stop: () => server.stop(),
    bystander: () => client.getRevision({ agent, revision }),
    works: {
      'A page of the recall list': () => client.getRecall({ agent, revision: busiest.revision, limit: 10 }),
      'A post-mortem of one day': () => client.getPostmortem({ agent, since }),
    },
  };
}

/** How long another request takes while the work goes on. */
async function waitBeside({ works, bystander }, work) {
  const waits = [];
  let isDone = false;
  const working = medianTime(REPEATS, works[work]).finally(() => (isDone = true));
  while (!isDone) waits.push(await timed(bystander));
  await working;
  return quantile(waits, 0.99);
}

export async function* measure() {
  const [short, long] = [await open(SHORT), await open(LONG)];
  for (const work of Object.keys(long.works)) {
    const timeOn = (side) => () => medianTime(REPEATS, side.works[work]);
    for (const side of [short, long]) await timeOn(side)();
    const times = await inRounds({ short: timeOn(short), long: timeOn(long), beside: () => waitBeside(long, work) });
    yield figure({
      work: `${work}, at ${LONG.toLocaleString('en')} events`,
      unit: 'ms',
      samples: times.long,
      reference: { name: `at ${SHORT.toLocaleString('en')}`, samples: times.short },
      atMost: 1.5,
    });
    yield figure({ work: 'A read beside it, 99th percentile', unit: 'ms', samples: times.beside, atMost: 100 });
  }
  await Promise.all([short.stop(), long.stop()]);
}
