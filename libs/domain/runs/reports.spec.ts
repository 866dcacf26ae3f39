import { describe, expect, test } from '@jest/globals';
import { evaluations, judgeOutboxes } from '../evaluations/state.js';
import { extended } from '../kernel/extended.js';
import type { StateReader } from '../kernel/state.js';
import { setRecipients } from '../notices/decisions.js';
import { findGuard, progressOf } from '../releases/guard-state.js';
import { after, given, MINUTE, START, type Step, step } from '../testing/given.js';
import { changed, promoted, rolledBack } from '../testing/release-steps.js';
import { run, started } from '../testing/run-steps.js';
import { agent, anAgent, backInDryRun, drafted, paused, settings } from '../testing/steps.js';
import { recordReport, type Report } from './reports.js';

const at = (minutes: number) => new Date(START + minutes * MINUTE).toISOString();
const reported =
  (fields: Partial<Report> = {}, agents?: string[]): Step =>
  (context) =>
    recordReport(extended(context, { caller: { agents } }), {
      ...{ id: run, agent, revision: 1, outcome: 'completed', startedAt: context.time, endedAt: context.time },
      ...fields,
    });

test('a report is one event, whatever the pause, the concurrency and the limits', () =>
  given(anAgent({ limits: { steps: 1 } }), settings({ concurrency: 1 }), started('other'), paused)
    .when(reported({ steps: [1, 2] }))
    .then(['RunReported', { run, revision: 1, version: 1, outcome: 'completed', steps: 2, stale: false }]));

test('the first report of an id stands', () => {
  given(anAgent(), reported())
    .when(reported({ outcome: 'failed' }))
    .then();
  given(anAgent(), reported()).when(reported()).thenAnswers('duplicate');
});

test.each([
  ['a draft', [drafted()], { revision: 2 }, 'never-active'],
  ['a revision that does not exist', [], { revision: 2 }, 'not-found'],
  ['an agent that does not exist', [], { agent: 'other' }, 'not-found'],
  ["a claimed run's id", [started()], {}, 'name-taken'],
  ["the id of another agent's report", [anAgent({}, 'other'), reported({ agent: 'other' })], {}, 'name-taken'],
] as const)('a report is refused for %s', (_, history, fields, code) =>
  given(anAgent(), ...history)
    .when(reported(fields))
    .thenRefused(code),
);

test('a scoped token learns nothing of an agent out of its reach, not even of a duplicate', () =>
  given(anAgent(), reported())
    .when(reported({}, ['other']))
    .thenRefused('not-found'));

describe('with revision 1 active until minute 10, 2 until minute 20, and then 1 again', () => {
  const history = [anAgent(), after(10 * MINUTE), changed(), after(10 * MINUTE), rolledBack(), after(10 * MINUTE)];

  test.each([
    [1, -5, false],
    [1, 9, false],
    [1, 10, true],
    [1, 19, true],
    [1, 20, false],
    [2, 9, false],
    [2, 19, false],
    [2, 20, true],
    [2, 99, true],
  ])('a run of revision %d that started at minute %d has stale: %s', (revision, minute, stale) =>
    given(history)
      .when(reported({ revision, startedAt: at(minute), endedAt: at(99) }))
      .then(['RunReported', { revision, stale }]),
  );
});

test('a time after its arrival is recorded as its arrival', () => {
  for (const [start, startedAt] of [
    [-1, at(-1)],
    [1, at(0)],
  ] as const)
    given(anAgent())
      .when(reported({ startedAt: at(start), endedAt: at(2) }))
      .then(['RunReported', { startedAt, endedAt: at(0) }]);
});

test('it takes the mode that the agent had at its position, or else on arrival', () => {
  const history = [anAgent(), promoted(), backInDryRun, promoted()];
  given()
    .when(history)
    .thenExpect((_, events) => {
      const live = events.find(({ type }) => type === 'AgentPromoted')!.position;
      const modes = { 'dry-run': [live - 1, live + 1], live: [live, live + 2, undefined, 0, 999] };
      for (const [mode, positions] of Object.entries(modes))
        for (const position of positions) given(history).when(reported({ position })).then(['RunReported', { mode }]);
    });
});

test('a failed one raises alerts, and a completed one is owed its verdicts', () => {
  given(anAgent(), step(setRecipients, agent, { endpoint: 'desk' }))
    .when(reported({ outcome: 'failed' }))
    .then('RunReported', ['AlertRaised', { run }]);
  given(anAgent({ criteria: [{ text: 'Cites', check: { kind: 'contains', text: 'order' } }] }))
    .when(reported())
    .thenExpect(({ state }) => {
      expect(state.get(evaluations, [run])).toMatchObject({ production: true });
      expect(state.get(judgeOutboxes.check, [run])).toBeDefined();
    });
});

test('a guard counts it only if it started after the guard did', () => {
  const guarded = [anAgent(), after(10 * MINUTE), changed({}, { guard: true }), after(10 * MINUTE)];
  const taken = (state: StateReader) => progressOf(state, findGuard(state, agent)).line.taken;
  given(guarded)
    .when(reported({ revision: 2, startedAt: at(9) }))
    .thenReads(taken, 0);
  given(guarded)
    .when(reported({ revision: 2, startedAt: at(11) }))
    .thenReads(taken, 1);
});
