import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ProblemError } from '#libs/api/client';
import { answers, questions } from '../simulation/model/answers.js';
import { begin, histories, play } from '../simulation/model/history.js';
import { TestServer } from '../support/server.js';
import { copyOf, verify } from './forgery.js';

const { MODEL_SEED, MODEL_RUNS } = process.env;

/** These put other words, or a mark, in place of erased text, so they only have to answer. */
const REWORDED = ['getPostmortemMarkdown', 'getPostmortemHtml', 'previewActivation', 'getBlame'];

async function eraseAllUnused(server: TestServer) {
  for (const { entry, content } of await server.events()) {
    if (Object.keys(content).length === 0) continue;
    await server.admin.eraseContent({ positions: [entry.position], reason: 'All' }).catch((error) => {
      if (!(error instanceof ProblemError && error.problem.code === 'content-in-use')) throw error;
    });
  }
}

/** What was read, but null where the later answer is, or refused where it is refused for an erasure. */
function lessErased(then: unknown, later: unknown): unknown {
  if (later === null || (later as { code?: string })?.code === 'content-erased') return later;
  if (typeof then !== 'object' || then === null || typeof later !== 'object') return then;
  const fields = Object.entries(then).map(([key, value]) => [key, lessErased(value, Reflect.get(later, key))]);
  if (Array.isArray(then)) return fields.map(([, value]) => value);
  const expected = Object.fromEntries(fields);
  // A post-mortem's sentences quote what people wrote.
  if ('incident' in expected) expected.summary = Reflect.get(later, 'summary');
  // A run says which of its pieces it has lost.
  const isLost = (piece: string) => Reflect.get(then, piece) !== null && expected[piece] === null;
  if (expected.erased) expected.erased = { input: isLost('input'), output: isLost('output') };
  return expected;
}

/** A position inside a command was never the head, so nothing was read at it. */
test('at every position of a random history, a read as of then equals what was read then, erased text aside', async () => {
  let [compared, erased] = [0, 0];
  const property = fc.asyncProperty(histories(40), async (history) => {
    const server = new TestServer();
    await server.create();
    try {
      const world = await begin(server);
      const moments = [];
      for (const step of history) {
        await play(world, [step]);
        const position = await server.head();
        if (position === moments.at(-1)?.position) continue;
        const asked = questions(world);
        const time = new Date(server.clock.now()).toISOString();
        moments.push({ position, time, asked, then: await answers(world, asked) });
      }
      for (const [index, { position, time, asked, then }] of moments.entries())
        expect(await answers(world, asked, index % 2 === 0 ? position : time)).toEqual(then);
      compared += moments.length;
      await eraseAllUnused(server);
      for (const { position, asked, then } of moments.filter((_, index) => index % 4 === 3)) {
        const later = await answers(world, asked, position);
        const kept = (all: typeof later) => all.filter(({ name }) => !REWORDED.includes(name));
        expect(kept(later)).toEqual(lessErased(kept(then), kept(later)));
      }
      erased += (await verify(await copyOf(server))).erased;
    } finally {
      await server.destroy();
    }
  });
  await fc.assert(property, { seed: Number(MODEL_SEED ?? 1), numRuns: Number(MODEL_RUNS ?? 2), endOnFailure: true });
  expect(compared).toBeGreaterThan(20);
  expect(erased).toBeGreaterThan(5);
}, 600_000);
