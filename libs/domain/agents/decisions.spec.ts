import { expect, test } from '@jest/globals';
import type { StateReader } from '../kernel/state.js';
import { given } from '../testing/given.js';
import { changed, promoted, rolledBack } from '../testing/release-steps.js';
import { agent, anAgent, backInDryRun, paused, resumed, settings } from '../testing/steps.js';
import { findAgent, modeOf } from './state.js';

const theAgent = (state: StateReader) => findAgent(state, agent);
const theMode = (state: StateReader) => modeOf(theAgent(state));

test('a new agent has revision 1 active, and is in dry run', () => {
  const defaults = {
    concurrency: null,
    patienceSeconds: 3600,
    recordFixtures: false,
    assistantAccess: false,
    judgePercent: 100,
  };
  given().when(anAgent()).thenReads(theAgent, { activeRevision: 1, paused: false, settings: defaults });
  given().when(anAgent()).thenReads(theMode, 'dry-run');
});

test('a name that differs only by case is taken', () =>
  given(anAgent()).when(anAgent({}, 'REFUNDS')).thenRefused('name-taken'));

test('an agent that was never made is not found', () => given().when(paused).thenRefused('not-found', '"refunds"'));

test('pausing twice pauses once, and resuming twice resumes once', () =>
  given(anAgent()).when(paused, paused, resumed, resumed).then('AgentPaused', 'AgentResumed'));

test('only a live agent returns to dry run', () =>
  given(anAgent(), promoted()).when(backInDryRun, backInDryRun).then('AgentReturnedToDryRun'));

test('neither an activation nor a rollback changes the mode or the pause', () => {
  given(anAgent(), promoted()).when(changed(), rolledBack()).thenReads(theMode, 'live');
  given(anAgent(), paused).when(changed(), rolledBack()).thenReads(theAgent, { paused: true });
});

test('a change of settings records only what differs', () =>
  given(anAgent(), settings({ concurrency: 2 }))
    .when(settings({ concurrency: 2 }), settings({ concurrency: 2, recordFixtures: true }))
    .thenExpect(({ state }, events) => {
      expect(events.map(({ data }) => data)).toEqual([{ agent, settings: { recordFixtures: true } }]);
      expect(theAgent(state).settings).toMatchObject({ concurrency: 2, recordFixtures: true });
    }));
