import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { answers, questions } from '../model/answers.js';
import { begin, histories, play } from '../model/history.js';
import { TestServer } from '../support/server.js';
import { copyOf, verify } from './forgery.js';

const { MODEL_SEED, MODEL_RUNS } = process.env;

/** A position inside a command was never the head, so nothing was read at it. */
test('at every position of a random history, a read as of then equals what was read then', async () => {
  let compared = 0;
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
      await verify(await copyOf(server));
    } finally {
      await server.destroy();
    }
  });
  await fc.assert(property, { seed: Number(MODEL_SEED ?? 1), numRuns: Number(MODEL_RUNS ?? 2), endOnFailure: true });
  expect(compared).toBeGreaterThan(20);
}, 600_000);
