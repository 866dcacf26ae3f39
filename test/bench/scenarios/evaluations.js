import { figure, medianTime } from '../harness/figure.js';
import { connection, load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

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

export async function* measure() {
  const few = await judgedRuns(scaled(10_000));
  const many = await judgedRuns(scaled(100_000));
  yield figure({ work: 'Runs started, finished and judged', unit: '/s', samples: [many.perSecond] });

  for (const [work, queryOf] of Object.entries(QUERIES)) {
    const read = (side) => async (round) => {
      const { send, close } = connection(side.url);
      const path = (index) => `/agents/support/revisions/1/evaluations${queryOf(side, (round + 1) * READS + index)}`;
      return medianTime(READS, (index) => send(request('GET', path(index)))).finally(close);
    };
    for (const side of [few, many]) await read(side)(-1);
    const samples = await inRounds({ few: read(few), many: read(many) });
    yield figure({
      work: `${work}, with ${many.count.toLocaleString('en')} judged runs`,
      unit: 'ms',
      samples: samples.many,
      reference: { name: `with ${few.count.toLocaleString('en')}`, samples: samples.few },
      atMost: 1.5,
    });
  }
  await Promise.all([few.stop(), many.stop()]);
}
