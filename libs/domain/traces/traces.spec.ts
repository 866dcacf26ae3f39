import { expect, test } from '@jest/globals';
import { LIMITS } from '#libs/configuration/limits';
import { after, given, HOUR, SECOND, START, type Step } from '../testing/given.js';
import { agent, anAgent, drafted } from '../testing/steps.js';
import { endTrace, receiveSpans, type SentSpan } from './decisions.js';

const run = 'run-1';
const naming = { agent, revision: 1 };
const named = (id: string, more: Partial<SentSpan> = {}) => ({ id, naming, ...more });
const root = named('root', { isRoot: true });

const sentBy =
  (agents: string[] | undefined, ...spans: Partial<SentSpan>[]): Step =>
  (context) =>
    receiveSpans({ ...context, caller: { agents } }, [
      { run, traceId: 't', spans: spans.map((span) => ({ isRoot: false, isMarked: false, bytes: 1, ...span })) },
    ]);
const sent = (...spans: Partial<SentSpan>[]) => sentBy(undefined, ...spans);

const time = new Date(START).toISOString();
const labels = { traceId: 't', hashes: { traceId: 'h' } };
const report = { id: run, ...naming, startedAt: time, endedAt: time, outcome: 'completed', labels } as const;
const ended =
  (pieces = 1): Step =>
  (context) =>
    endTrace({ ...context, caller: {} }, run, pieces, report);

const stored = (...spanIds: string[]) => ['SpansReceived', { traces: [{ run, spanIds }] }] as const;
const rejects =
  (count: number, reason: string) =>
  ({ outcome }) =>
    expect([...outcome]).toEqual([[expect.stringContaining(reason), count]]);

test('a span is stored if a span that came with it, or before it, names the agent', () => {
  given(anAgent())
    .when(sent({ id: 'a' }, named('b')))
    .then(stored('a', 'b'));
  given(anAgent(), sent(named('b')))
    .when(sent({ id: 'a' }))
    .then(stored('a'));
  given(anAgent())
    .when(sent({ id: 'a' }, { id: 'b' }))
    .thenExpect(rejects(2, 'revline.agent'));
});

test('a draft takes no spans', () =>
  given(anAgent(), drafted())
    .when(sent({ id: 'a', naming: { agent, revision: 2 } }, { id: 'b' }))
    .thenExpect(rejects(2, 'never been in production')));

test("a scoped token neither names another agent, nor adds to that agent's trace", () => {
  given(anAgent())
    .when(sentBy(['other'], root))
    .thenExpect(rejects(1, 'no agent "refunds"'));
  given(anAgent(), anAgent({}, 'other'), sent(named('a')))
    .when(sentBy(['other'], { id: 'b', naming: { agent: 'other', revision: 1 } }))
    .then();
});

test('a trace ends five seconds after its root, which neither a repeat nor a child puts off', () => {
  const story = [anAgent(), sent(root), after(4 * SECOND), sent(root, named('a'))];
  given(story).when(after(999), ended(2)).then();
  given(story).when(after(SECOND), ended(2), ended(2)).then('RunReported');
});

test('without a root it ends after a quiet hour', () => {
  const story = [anAgent(), sent(named('a')), after(HOUR - 1), sent(named('b'))];
  given(story)
    .when(after(HOUR - 1), ended(2))
    .then();
  given(story).when(after(HOUR), ended(2)).then('RunReported');
});

test('a trace that has grown since it was read is read again', () =>
  given(anAgent(), sent(root), after(5 * SECOND), sent(named('a')))
    .when(ended(1))
    .then());

test('after the end a repeat is acknowledged, and a new span is rejected', () =>
  given(anAgent(), sent(root), after(5 * SECOND), ended())
    .when(sent(root, named('late')))
    .thenExpect((story, events) => {
      expect(events).toEqual([]);
      rejects(1, 'has ended')(story);
    }));

test("the trace of an SDK's run makes no second run", () => {
  given(anAgent(), sent(named('before')))
    .when(sent(named('a', { isMarked: true })), sent(root), after(HOUR), ended())
    .then(['TraceDropped', { reason: 'reported' }]);
  given(anAgent())
    .when(sent({ id: 'a', isMarked: true }))
    .thenAnswers(new Map());
});

test('a full trace takes only its root', () =>
  given(anAgent(), sent(named('a', { bytes: LIMITS.traceBytes })))
    .when(sent(named('b'), root))
    .then(stored('root')));
