import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { ON_SQLITE, TestServer } from '../../support/server.js';
import { answers, questions } from './answers.js';
import { begin, histories, play } from './history.js';
import { entriesFitTheirSchemas, theLogKeepsTheRules } from './invariants/log.js';
import {
  casesAndTriggersMatchTheModel,
  revisionsMatchTheModel,
  runsMatchTheModel,
} from './invariants/matches-model.js';
import { aLogWithoutContentGivesTheSameWriteState, deletedViewsRebuildTheSameAnswers } from './invariants/rebuild.js';

const INVARIANTS = [
  revisionsMatchTheModel,
  runsMatchTheModel,
  casesAndTriggersMatchTheModel,
  entriesFitTheirSchemas,
  theLogKeepsTheRules,
  aLogWithoutContentGivesTheSameWriteState,
  deletedViewsRebuildTheSameAnswers,
];

/** Histories that never got this far would prove little. */
const MUST_HAPPEN = [
  ...['fork', 'edit', 'save', 'approve', 'activate', 'roll back', 'push', 'import', 'test', 'claim', 'finish'],
  ...['deliver', 'reopen', 'stop', 'a case is claimed', 'a lease lapses', 'a trigger stays off'],
  'propose and apply',
  'point the trigger: queue-not-consumed',
  'save: stale-version',
  'save: revision-frozen',
  'activate: draft-outdated',
  'activate: review-required',
  'roll back: nothing-to-roll-back-to',
  'push: production-moved',
  'request: agent-paused',
];

const { MODEL_SEED, MODEL_RUNS } = process.env;

test('random histories keep the rules, and the past reads as it did', async () => {
  const seen = new Set<string>();
  const property = fc.asyncProperty(histories(120), histories(120), async (earlier, later) => {
    const server = new TestServer(ON_SQLITE);
    await server.create();
    try {
      const world = await begin(server);
      await play(world, earlier);
      const asked = questions(world);
      const [position, then] = [await server.head(), await answers(world, asked)];
      await play(world, later);
      expect(await answers(world, asked, position)).toEqual(then);
      for (const invariant of INVARIANTS) await invariant(world);
      for (const event of world.seen) seen.add(event);
    } finally {
      await server.destroy();
    }
  });
  // Shrinking starts many servers, so it waits until somebody names the seed.
  await fc.assert(property, {
    seed: Number(MODEL_SEED ?? 1),
    numRuns: Number(MODEL_RUNS ?? 5),
    endOnFailure: MODEL_SEED === undefined,
  });
  expect(MUST_HAPPEN.filter((event) => !seen.has(event))).toEqual([]);
}, 600_000);
