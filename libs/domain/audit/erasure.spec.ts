import { describe, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import { files } from '../files/state.js';
import { recorded, type StateReader } from '../kernel/state.js';
import { findRevision } from '../revisions/state.js';
import { schedules } from '../scheduling/schedule-state.js';
import { createSchedule, removeSchedule } from '../scheduling/schedules.js';
import { asking, digest, type Expected, given, step, type Step, withId } from '../testing/given.js';
import { changed, rolledBack } from '../testing/release-steps.js';
import {
  aCase,
  aQueue,
  claimed,
  finished,
  interrupted,
  reopened,
  requested,
  run,
  started,
  takingCases,
  theCase,
  theRun,
} from '../testing/run-steps.js';
import { agent, aMember, anAgent, attaching, drafted, erasing, resumed, uploaded } from '../testing/steps.js';
import { aConnector, aCredential, CRM } from '../testing/tool-steps.js';
import { offerOf } from '../tools/catalog.js';
import { credentialOf } from '../tools/credentials.js';

const configOf = (revision: number) => (state: StateReader) => findRevision(state, agent, revision).config;
const theFile = (state: StateReader) => recorded(state, files, ['key']).chunks;
const theInput = (state: StateReader) => theRun(state).input;

test('a piece is erased once', () =>
  given(anAgent(), changed())
    .when(erasing(configOf(1)), erasing(configOf(1)))
    .then('ContentErased'));

test('a large erasure takes several events', () => {
  const seals = Array.from({ length: LIMITS.erasedPieces + 1 }, (_, index) => digest('piece', String(index)));
  given()
    .when(erasing(() => seals))
    .then('ContentErased', ['ContentErased', { seals: seals.slice(-1) }]);
});

describe.each<{
  use: string;
  history: Step;
  piece: Parameters<typeof erasing>[0];
  says: string;
  stops: Expected;
  ends: Step;
}>([
  {
    use: "an active revision's configuration",
    history: anAgent(),
    piece: configOf(1),
    says: 'is active',
    stops: 'AgentPaused',
    ends: changed(),
  },
  {
    use: "an active revision's file",
    history: [uploaded('key'), anAgent(attaching('key'))],
    piece: theFile,
    says: 'is active',
    stops: 'AgentPaused',
    ends: changed(),
  },
  {
    use: 'the configuration of a run in flight',
    history: [anAgent(), started(), changed()],
    piece: configOf(1),
    says: 'Run run-1 is open',
    stops: ['RunFinished', { outcome: 'interrupted' }],
    ends: finished(),
  },
  {
    use: 'the input of a waiting replay',
    history: [anAgent(), requested({ input: 7 }), interrupted(), requested({ replayOf: run }, 'run-2')],
    piece: theInput,
    says: 'Run run-2 is open',
    stops: ['RunFinished', { run: 'run-2' }],
    ends: interrupted('run-2'),
  },
  {
    use: "a schedule's input",
    history: [anAgent(), withId('daily', step(createSchedule, agent, { cron: '@daily', input: 7 }))],
    piece: (state) => state.get(schedules, ['daily'])?.input,
    says: 'Schedule daily',
    stops: ['ScheduleChanged', { enabled: false, next: null }],
    ends: (context) => removeSchedule(context, recorded(context.state, schedules, ['daily'])),
  },
  {
    use: "a connector's definitions",
    history: aConnector(),
    piece: (state) => offerOf(state, 'crm')?.definitions,
    says: '"crm"',
    stops: 'ConnectorRemoved',
    ends: aConnector({ find: 'read' }),
  },
])('$use', ({ history, piece, says, stops, ends }) => {
  test('cannot be erased while in use', () => given(history).when(erasing(piece)).thenRefused('content-in-use', says));

  test('can be erased afterwards', () => {
    let found: ReturnType<typeof piece>;
    given(
      history,
      asking(({ state }) => (found = piece(state))),
      ends,
    )
      .when(erasing(() => found))
      .then('ContentErased');
  });

  test('loses its user where a restore erases it again', () =>
    given(history)
      .when(erasing(piece, {}, 'stops'))
      .then(stops, 'ContentErased'));
});

test("whatever an open run's events name is in use", () =>
  given(anAgent(), started())
    .when(erasing(() => digest('steps'), { runs: [run] }))
    .thenRefused('content-in-use'));

describe('after an erasure', () => {
  test('an agent whose active revision lost a piece resumes only on another', () => {
    const halted = [anAgent(), erasing(configOf(1), {}, 'stops')];
    given(halted).when(resumed).thenRefused('content-erased');
    given(halted, changed()).when(resumed).then('AgentResumed');
  });

  test('a revision that lost a file is whole again once that is uploaded again', () => {
    const lost = [uploaded('key'), anAgent(attaching('key')), changed(), erasing(theFile)];
    given(lost)
      .when(rolledBack({ to: 1 }))
      .thenRefused('content-erased', 'Upload the file again');
    given(lost)
      .when(drafted(attaching('key')))
      .thenRefused('invalid-configuration');
    given(lost, uploaded('key'))
      .when(rolledBack({ to: 1 }))
      .then('RevisionRolledBack');
  });

  test('a waiting case that lost its input fails without a run, and cannot be reopened', () => {
    const waiting = [aQueue(), takingCases(), aCase()];
    const emptied = erasing((state) => theCase(state).input, { cases: ['case-1'] });
    given(waiting).when(emptied, claimed()).then('CaseWithdrawn', 'ContentErased');
    given(waiting, emptied).when(reopened()).thenRefused('content-erased');
  });

  test("a member's credential is removed, and no other's", () =>
    given(aConnector(CRM, true), aMember('ann', 'editor'), aCredential('ann'), aCredential('admin'))
      .when(erasing((state) => credentialOf(state, 'ann', 'crm')?.encrypted))
      .then(['CredentialRemoved', { member: 'ann' }], 'ContentErased'));
});
