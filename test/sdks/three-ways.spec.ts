import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { v5 } from 'uuid';
import { ADMIN_TOKEN } from '../support/server.js';
import { describeWithSharedData, sharedData } from '../support/shared-data.js';
import { until } from '../support/until.js';
import { chat, exported, span } from '../traces/spans.js';
import { useApplication } from './application.js';

const read = (file: string) => readFileSync(sharedData('airline-runs', file), 'utf8');
const TOOLS = ['get_user_details', 'transfer_to_human_agents'];
const criteria = [
  { text: 'Looks the user up', check: { kind: 'tool-called', tool: TOOLS[0] } },
  { text: 'Needs no person', check: { kind: 'tool-not-called', tool: TOOLS[1] } },
  { text: 'Names the reservation', check: { kind: 'contains', text: 'reservation' } },
];
/** The data has no token counts, so each model call is given those of a `chat` span. */
const USAGE = { model: 'gpt-4o', inputTokens: 100, outputTokens: 10 };

const isAnswer = ({ role }) => role === 'assistant';
const calls = ({ messages }, tool: string) =>
  messages.some(({ tool_calls }) => tool_calls?.some((call) => call.function.name === tool));
const traceOf = (index: number) => (index + 1).toString(16).padStart(32, '0');
const count = (runs, holds) => runs.filter(holds).length;
/** What does not depend on the way in. Sums of dollars depend on their order, in the last digits. */
const comparable = (figures: object) =>
  JSON.parse(JSON.stringify(figures), (key, value) => {
    if (['agent', 'meanDurationSeconds'].includes(key)) return undefined;
    return typeof value === 'number' ? Number(value.toPrecision(9)) : value;
  });

describeWithSharedData('the 200 airline runs', () => {
  const app = useApplication(undefined, {});
  const { server } = app;

  test('give the same figures claimed by a worker, reported, and as traces', async () => {
    const { admin } = server;
    const runs = read('runs.jsonl')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const revline = app.client({ token: ADMIN_TOKEN });
    const ways = ['claimed', 'reported', 'traced'];
    for (const name of ways)
      await admin.createAgent({ name, config: { instructions: read('instructions.md'), criteria } });

    const replay = (run) => {
      const { messages, passed } = runs[run.input];
      const answers = count(messages, isAnswer);
      run.record(messages, {
        ...USAGE,
        inputTokens: answers * USAGE.inputTokens,
        outputTokens: answers * USAGE.outputTokens,
      });
      revline.score(run.id, 'passed', passed);
      return messages.findLast(isAnswer).content ?? '';
    };
    const trace = ({ messages }, input: number) => {
      const traceId = traceOf(input);
      const root = span(1);
      const chats = messages.flatMap((message, at) =>
        isAnswer(message) ? chat(at + 2, messages.slice(0, at), [message]) : [],
      );
      return [...chats.map((each) => ({ ...each, parentSpanId: root.spanId })), root].map((each) => ({
        ...each,
        traceId,
      }));
    };

    const working = revline.work('claimed', replay, { concurrency: 50 });
    for (let from = 0; from < runs.length; from += 25) {
      const batch = runs.slice(from, from + 25);
      await Promise.all(batch.map((_run, at) => admin.requestRun({ agent: 'claimed', input: from + at })));
      await Promise.all(batch.map((_run, at) => revline.run('reported', { input: from + at }, replay)));
      const spans = exported(
        batch.flatMap((run, at) => trace(run, from + at)),
        { 'revline.agent': 'traced', 'revline.revision': 1 },
      );
      await server.http('POST', '/otlp/v1/traces', spans, { 'content-type': 'application/json' });
    }
    await server.pass(5000);

    const figures = () => Promise.all(ways.map((agent) => admin.getEvaluations({ agent, revision: 1 })));
    await until(async () => expect(await figures()).toMatchObject(ways.map(() => ({ evaluated: 200 }))), 90_000);
    runs.forEach(({ passed }, at) => revline.score(v5(`revline:trace:${traceOf(at)}`, v5.URL), 'passed', passed));
    await until(async () => expect(await revline.close(30_000)).toBe(true));
    await working;
    const [claimed, reported, traced] = (await figures()).map(comparable);
    expect(reported).toEqual(claimed);
    expect(traced).toEqual(claimed);
    const modelCalls = count(
      runs.flatMap(({ messages }) => messages),
      isAnswer,
    );
    expect(claimed).toMatchObject({
      criteria: [
        { withIssues: count(runs, (run) => !calls(run, TOOLS[0])) },
        { withIssues: count(runs, (run) => calls(run, TOOLS[1])) },
        {},
      ],
      usage: { inputTokens: modelCalls * USAGE.inputTokens, cost: expect.any(Number) },
      scores: [{ name: 'passed', count: 200, mean: count(runs, ({ passed }) => passed) / 200 }],
    });
  });
});
