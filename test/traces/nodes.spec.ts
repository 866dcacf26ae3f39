import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { useNodes } from '../stores/nodes.js';
import { EsdbStandIn } from '../support/esdb.js';
import { until } from '../support/until.js';
import { chat, exported, said, span } from './spans.js';

const nodes = useNodes();
let store: EsdbStandIn;
beforeAll(async () => void (store = await new EsdbStandIn().start()));
afterAll(() => store.stop());

test("two nodes make one run of a trace that is larger than EventStoreDB's append", async () => {
  const [one, other] = [await nodes.start(store.url), await nodes.start(store.url)];
  await one.admin.createAgent({ name: 'refunds', config: { instructions: 'Refund.' } });
  const root = { ...span(1), traceId: 'a'.repeat(32) };
  const messages = [said('system', 'x'.repeat(2 ** 21)), said('user', 'Hello')];
  const call = { ...root, ...chat(2, messages, [said('assistant', 'Hello to you')]), parentSpanId: root.spanId };
  const post = (node, spans) =>
    node.http('POST', '/otlp/v1/traces', exported(spans), { 'content-type': 'application/json' });
  const answers = await Promise.all([post(one, [call]), post(other, [root, call])]);
  expect(answers.map(({ body }) => body)).toEqual([{}, {}]);

  await until(async () => {
    await nodes.clock.advance(1000);
    expect((await one.admin.listRuns({})).items).toHaveLength(1);
  });
  expect((await other.admin.listRuns({})).items).toMatchObject([{ steps: 2, usage: { inputTokens: 100 } }]);
});
