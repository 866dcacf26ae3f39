import { randomUUID } from 'node:crypto';
import { routes } from '#libs/api/routes';
import { figure, median, medianTime, timed } from '../harness/figure.js';
import { settings } from '../harness/settings.js';
import { READING } from './reading.js';
import { stopwatch } from './stopwatch.js';
import { settled } from './workspace.js';
import { WRITING } from './writing.js';

const SHOWN = 10;

/** The time of a request that does next to nothing, as a read and as a durable command. */
async function trivialTimes({ client }) {
  const toggle = (index) => client[index % 2 ? 'resumeAgent' : 'pauseAgent']({ agent: 'agent-0' });
  return { read: await medianTime(200, () => client.getMe()), write: await medianTime(100, toggle) };
}

/** Tells a story, and gives its calls in order, each with the longest that a bystander waited meanwhile, if there is one. */
async function tell(story, side, hasBystander) {
  const calls = [];
  let [isOver, stall, asking] = [!hasBystander, 0];
  async function standBy() {
    while (!isOver) await (asking = timed(side.client.getMe).then((wait) => (stall = Math.max(stall, wait))));
  }
  async function record(call) {
    await asking;
    calls.push({ ...call, stall });
    stall = 0;
  }
  const bystander = standBy();
  await story(stopwatch(side, record), side, `own-${randomUUID()}`).finally(() => (isOver = true));
  await bystander;
  return calls;
}

/** Every call of the stories, with its times and what it needs: a trivial request, and the handling of its bytes. */
export async function timeCalls(side, stories = [...Object.entries(READING), ...Object.entries(WRITING)]) {
  const trivial = await trivialTimes(side);
  const all = [];
  for (const [about, story] of stories) {
    // The first telling warms the code up, and a bystander would slow the others.
    const first = await tell(story, side, true);
    const rounds = [];
    for (let round = 0; round < settings.rounds; round++) rounds.push(await tell(story, side));
    for (const [index, { name, fields, writes, stall }] of first.entries()) {
      const samples = rounds.map((calls) => calls[index].milliseconds);
      const needs = rounds.map((calls) => calls[index].handling + (writes ? trivial.write : trivial.read));
      const work = `\`${name}\`${fields.length > 0 ? ` (${fields.join(', ')})` : ''}, for ${about}`;
      all.push({ name, work, samples, needs, stall, time: median(samples), ratio: median(samples) / median(needs) });
    }
    if (story === WRITING[about]) await settled(side);
  }
  return all;
}

const byWorst = (calls, badness) => calls.toSorted((one, other) => badness(other) - badness(one));
const total = (calls) => [calls.reduce((sum, { time }) => sum + time, 0)];

export async function* measure({ small, large }) {
  const few = await timeCalls(small);
  const calls = (await timeCalls(large)).map((call, index) => ({ ...call, small: few[index] }));
  const worst = new Map();
  for (const call of byWorst(calls, ({ ratio }) => ratio)) if (!worst.has(call.name)) worst.set(call.name, call);
  const unit = 'ms';
  for (const { work, samples, needs } of [...worst.values()].slice(0, SHOWN))
    yield figure({ work, unit, samples, reference: { name: 'a trivial request and its bytes', samples: needs } });

  const leftOut = Object.keys(routes).filter((name) => !worst.has(name));
  const all = `All ${calls.length} calls, which leave out \`${leftOut.join('`, `')}\``;
  const name = 'on the small workspace';
  yield figure({ work: all, unit, samples: total(calls), reference: { name, samples: total(few) }, atMost: 1.5 });
  const [grown] = byWorst(calls, (call) => call.time - call.small.time);
  const reference = { name, samples: grown.small.samples };
  yield figure({ work: `What the history slows most: ${grown.work}`, unit, samples: grown.samples, reference });
  const [blocking] = byWorst(calls, ({ stall }) => stall);
  yield figure({
    work: `The longest wait of another request: beside ${blocking.work}`,
    unit,
    samples: [blocking.stall],
  });
}
