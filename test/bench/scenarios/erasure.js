import { randomUUID } from 'node:crypto';
import { figure, median, timed } from '../harness/figure.js';
import { agentName, historyOf } from '../harness/history.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const [PEOPLE, RUNS_EACH] = [15, 20];
const reason = 'The customer asked';

/** The median time to erase what `what` picks of a person's runs, which were reported just before. */
async function erasing({ client }, what) {
  const times = [];
  for (let person = 0; person < PEOPLE; person++) {
    const [user, now] = [randomUUID(), new Date().toISOString()];
    const run = { agent: agentName(person), revision: 1, startedAt: now, endedAt: now, outcome: 'completed', user };
    const runs = Array.from({ length: RUNS_EACH }, () => ({ ...run, id: randomUUID(), input: 'x'.repeat(240) }));
    await client.reportRuns({ runs });
    let erasure;
    times.push(await timed(async () => (erasure = await client.eraseContent({ ...what(runs[0]), reason }))));
    if (erasure.pieces < 2) throw new Error('Nothing was erased');
  }
  return median(times);
}

export async function* measure() {
  const sizes = [scaled(100_000), scaled(1_000_000)];
  const small = await startRevline({ data: await historyOf(sizes[0]) });
  const large = await startRevline({ data: await historyOf(sizes[1]) });
  const [few, many] = sizes.map((size) => `in ${size.toLocaleString('en')} events`);
  const kinds = { 'a run': ({ id }) => ({ run: id }), [`a user with ${RUNS_EACH} runs`]: ({ user }) => ({ user }) };
  for (const [name, what] of Object.entries(kinds)) {
    const times = await inRounds({ small: () => erasing(small, what), large: () => erasing(large, what) });
    yield figure({
      work: `Erasing ${name}, ${many}`,
      unit: 'ms',
      samples: times.large,
      reference: { name: few, samples: times.small },
      atMost: 1.5,
    });
  }
  await Promise.all([small.stop(), large.stop()]);
}
