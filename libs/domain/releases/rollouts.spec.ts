import { describe, expect, test } from '@jest/globals';
import { findAgent } from '../agents/state.js';
import type { StateReader } from '../kernel/state.js';
import { abandon, fork, save } from '../revisions/drafts.js';
import { findRevision } from '../revisions/state.js';
import { leases } from '../runs/in-flight.js';
import { after, given, MINUTE, step, type Step } from '../testing/given.js';
import {
  acknowledged,
  approved,
  changed,
  DESTRUCTIVE,
  promoted,
  released,
  reviewRequired,
  rolledBack,
} from '../testing/release-steps.js';
import { aCase, aQueue, claimed, finished, takingCases, tested } from '../testing/run-steps.js';
import { ranOn, steered, unitOn } from '../testing/rollout-steps.js';
import { agent, anAgent, aStagingCopy, candidate, drafted, erasing, NOTE } from '../testing/steps.js';
import { aConnector } from '../testing/tool-steps.js';
import { push, type Push } from './from-git.js';
import { holdOf } from './rollout-standing.js';
import { findRollout } from './rollout-state.js';
import { advanceRollout, completeRollout, stopRollout } from './rollouts.js';
import { deploy } from './staging.js';

const rollout = true;
const rolling = [anAgent(), changed({}, { rollout })];
const [advanced, completed, stopped] = [advanceRollout, completeRollout, stopRollout].map((each) => step(each, agent));
const states = (state: StateReader) => [1, 2].map((number) => findRevision(state, agent, number).state);
const ended = (ending: string) => ['RolloutEnded', { revision: 2, ending }] as const;

describe('starting a rollout', () => {
  test('makes the draft the candidate, with the default phases, and leaves the active revision', () => {
    const phases = [
      { percent: 10, runs: 50 },
      { percent: 25, runs: 150 },
      { percent: 50, runs: 300 },
    ];
    const story = () => given(anAgent(), drafted()).when(released(2, { rollout }));
    story().then(['RolloutStarted', { revision: 2, control: 1, phases, settleSeconds: 300 }]);
    story().thenReads(states, ['active', 'candidate']);
  });

  test.each([
    ['rollout-running', [rolling, drafted()], 3],
    ['rollout-running', rolling, 2],
    ['review-required', [anAgent(), drafted(), reviewRequired], 2],
    ['acknowledgment-required', [aConnector(), anAgent(), promoted(), drafted(DESTRUCTIVE)], 2],
    ['draft-outdated', [anAgent(), drafted(), changed()], 2],
    ['revision-frozen', [rolling, stopped], 2],
  ])('is refused with %s', (code, history, revision) =>
    given(history).when(released(revision, { rollout })).thenRefused(code),
  );

  test('takes no guard', () =>
    given(anAgent(), drafted())
      .when(released(2, { rollout, guard: true }))
      .thenRefused('invalid'));
});

describe('a candidate', () => {
  test.each([
    ['saved', step(save, agent, 2, { candidate: candidate(), baseVersion: 2 }), 'revision-frozen'],
    ['abandoned', step(abandon, agent, 2), 'revision-frozen'],
    ['rolled back to', rolledBack({ to: 2 }), 'never-active'],
    ['erased', erasing((state) => findRevision(state, agent, 2).config), 'content-in-use'],
  ])('cannot be %s', (_, attempt, code) => given(rolling).when(attempt).thenRefused(code));

  test('is stopped by an erasure that cannot be refused', () =>
    given(rolling)
      .when(erasing((state) => findRevision(state, agent, 2).config, {}, 'stops'))
      .then(ended('stopped'), 'ContentErased'));

  test('goes live with its agent only if it could by itself', () => {
    const story = [aConnector(), anAgent(), changed(DESTRUCTIVE, { rollout })];
    given(story).when(promoted()).thenRefused('acknowledgment-required');
    given(story, acknowledged()).when(promoted()).then('AgentPromoted');
  });

  test('is forked into a draft that builds on the control', () =>
    given(rolling, stopped, step(fork, agent, { from: 2, keepBase: true }))
      .when(released(3, { rollout }))
      .then('RolloutStarted'));

  test('keeps a run that is in flight when it is stopped', () =>
    given(rolling, ranOn('candidate', 'in-flight'), stopped)
      .when((context) => finished({}, context.state.scan(leases, [agent], 1)[0].run)(context))
      .then(['RunFinished', { revision: 2, outcome: 'completed' }]));

  test('meets a case only from a queue that it consumes, and no other case counts', () => {
    const claimedOnCandidate: Step = (context) => claimed({}, unitOn(context, 'candidate', 'run'))(context);
    const story = (config) => given(aQueue(), takingCases(), changed(config, { rollout }), aCase());
    story({ queues: ['invoices'] })
      .when(claimedOnCandidate)
      .then('RunRequested', ['RunStarted', { revision: 2, rollout: { phase: 1 } }]);
    story({})
      .when(claimedOnCandidate)
      .thenExpect((_, [, { data }]) => expect([data.revision, data.rollout]).toEqual([1, undefined]));
    story({}).when(completed).then(ended('completed'), 'RevisionActivated', 'TriggerDisabled');
  });

  test('counts none of its tests', () =>
    given(rolling)
      .when(tested(2, { claim: true }))
      .thenExpect((_, [, { data }]) => expect(data.rollout).toBeUndefined()));
});

describe('a person', () => {
  test('advances through the phases, and after the last activates the candidate', () =>
    given(rolling)
      .when(advanced, advanced, advanced)
      .then(
        ['RolloutAdvanced', { phase: 2, percent: 25 }],
        ['RolloutAdvanced', { phase: 3, percent: 50 }],
        ended('completed'),
        ['RevisionActivated', { revision: 2, previous: 1 }],
      ));

  test('who names the phase that they saw ends no other', () =>
    given(rolling, advanced)
      .when(step(advanceRollout, agent, { phase: 1 }))
      .then());

  test.each([
    [completed, stopped],
    [stopped, completed],
    [stopped, advanced],
  ])('may repeat an ending, but not change it', (first, other) => {
    given(rolling, first).when(first).then();
    given(rolling, first).when(other).thenRefused('rollout-ended');
  });

  test('completes it by activating the candidate, and leaves it running by activating the control', () => {
    given(rolling).when(released(2)).then(ended('completed'), 'RevisionActivated');
    given(rolling).when(released(1)).then();
  });

  test('supersedes it with another activation, or a rollback to another revision', () => {
    given(rolling, drafted()).when(released(3)).then(ended('superseded'), 'RevisionActivated');
    given(rolling, drafted()).when(released(3)).thenReads(states, ['inactive', 'inactive']);
    given(anAgent(), changed(), changed({}, { rollout }))
      .when(rolledBack({ to: 1 }))
      .then(['RolloutEnded', { ending: 'superseded' }], 'RevisionRolledBack');
  });

  test('must approve a candidate that came to need review, before it is activated', () => {
    const phases = [{ percent: 50, runs: 1 }];
    const story = [
      anAgent(),
      changed({}, { rollout: { phases } }),
      reviewRequired,
      ranOn('control'),
      ranOn('candidate'),
    ];
    given(story).when(completed).thenRefused('review-required');
    given(story)
      .when(steered)
      .thenReads((state) => holdOf(state, findRollout(state, agent)), 'not-cleared');
    given(story, approved(2)).when(steered).then(ended('completed'), 'RevisionActivated');
  });
});

describe('a rollback', () => {
  const story = [anAgent(), changed(), changed({}, { rollout })];

  test.each([{}, { replaces: 2 }, { replaces: 3 }, { to: 2 }])('with %j only stops the rollout', (wanted) => {
    given(story)
      .when(rolledBack(wanted))
      .then(['RolloutEnded', { ending: 'stopped' }]);
    given(story).when(rolledBack(wanted)).thenAnswers(2);
  });

  test('needs a target for five minutes after a stop', () => {
    const soonAfter = [story, stopped, after(5 * MINUTE - 1)];
    for (const wanted of [{}, { replaces: 2 }])
      given(soonAfter).when(rolledBack(wanted)).thenRefused('just-rolled-back', 'stopped the rollout of revision 3');
    given(soonAfter)
      .when(rolledBack({ to: 1 }))
      .thenAnswers(1);
    for (const since of [changed(), [changed({}, { rollout }), completed]])
      given(soonAfter, since).when(rolledBack()).thenRefused('just-rolled-back', 'stopped the rollout of revision 3');
    given(soonAfter, after(1)).when(rolledBack()).thenAnswers(1);
  });

  test('never picks a stopped candidate by itself, but goes to one that is named', () => {
    given(story, stopped, changed(), after(5 * MINUTE))
      .when(rolledBack())
      .thenAnswers(2);
    given(story, stopped, rolledBack({ to: 3 }), after(5 * MINUTE))
      .when(rolledBack())
      .thenAnswers(2);
  });

  test('after a completed rollout goes to its control', () =>
    given(story, completed).when(rolledBack()).thenAnswers(2));
});

describe('a pipeline', () => {
  const pushed = (instructions: string, more: Partial<Push> = { rollout }) =>
    step(push, agent, { candidate: candidate({ instructions }), note: NOTE, activate: true, live: false, ...more });
  const story = [pushed('One.'), pushed('Two.')];

  test('that pushes again neither cuts the rollout short nor undoes its stop', () => {
    given(story).when(pushed('Two.', {})).thenAnswers({ result: 'rolling-out', revision: 2 });
    given(story, stopped).when(pushed('Two.')).thenAnswers({ result: 'left' });
  });

  test('rolls out a fix after a stop, and stops the rollout by reverting its file', () => {
    given(story, stopped).when(pushed('Three.')).thenAnswers({ result: 'rolling-out', revision: 3 });
    given(story).when(pushed('One.')).then(ended('stopped'));
  });

  test('deploys as a rollout, once, and again after a stop', () => {
    const deployed = step(deploy, 'copy', { note: NOTE, rollout });
    const deploying = [anAgent(), aStagingCopy, changed({}, {}, 'copy'), deployed];
    given(deploying).when(deployed).then();
    given(deploying, stopped, changed({}, {}, 'copy'))
      .when(deployed)
      .thenReads((state) => findAgent(state, agent), { activeRevision: 1, split: { candidate: 3 } });
  });
});
