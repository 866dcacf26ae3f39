import { describe, test } from '@jest/globals';
import { Configuration } from '#libs/configuration/schema';
import { fork, save } from '../revisions/drafts.js';
import { given, type Step } from '../testing/given.js';
import { aQueue, queue } from '../testing/run-steps.js';
import { agent, anAgent, attaching, candidate, drafted, uploaded } from '../testing/steps.js';

/** A token that is scoped to the agent saves a draft of it. */
const savedInScope = (config: Partial<Configuration>): Step =>
  function* (context) {
    const revision = yield* fork(context, agent);
    const scoped = { ...candidate({ title: 'Scoped', ...config }), scope: [agent] };
    yield* save(context, agent, revision, { candidate: scoped, baseVersion: 1 });
  };

describe('a scoped token', () => {
  const payroll = [uploaded('salaries'), anAgent(attaching('salaries'), 'payroll'), anAgent()];
  const attached = savedInScope(attaching('salaries'));

  test("cannot attach another agent's file, which is refused as one that does not exist", () =>
    given(payroll).when(attached).thenRefused('invalid-configuration', 'No file has the id "salaries"'));

  test('can attach a file that a version of its agent has had', () =>
    given(payroll, drafted(attaching('salaries')))
      .when(attached)
      .then('DraftForked', 'RevisionSaved'));

  test('can attach a file that it has uploaded', () =>
    given(payroll, uploaded('salaries', [agent]))
      .when(attached)
      .then('DraftForked', 'RevisionSaved'));

  test('cannot attach what a wider token has uploaded', () =>
    given(anAgent(), uploaded('salaries', [agent, 'payroll']))
      .when(attached)
      .thenRefused('invalid-configuration'));

  test('can list a queue only once a version of its agent has', () => {
    const consuming = { queues: [queue] };
    given(aQueue(), anAgent())
      .when(savedInScope(consuming))
      .thenRefused('invalid-configuration', '"invoices" in reach');
    given(aQueue(), anAgent(), drafted(consuming)).when(savedInScope(consuming)).then('DraftForked', 'RevisionSaved');
  });
});
