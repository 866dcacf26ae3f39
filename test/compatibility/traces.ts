import { v5 } from 'uuid';
import { until } from '../support/until.js';
import { chat, exported, said } from '../traces/spans.js';
import type { Stage } from './stage.js';

export async function traces(stage: Stage) {
  const { server } = stage;
  await server.admin.createAgent({ name: 'traced', config: { instructions: 'Answer.' } });
  const call = chat(1, [said('user', 'Hello')], [said('assistant', 'Hello to you')]);
  const marked = { ...call, attributes: { 'revline.run': 'that-of-an-sdk' } };
  const spans = [call, marked].map((span, index) => ({ ...span, traceId: String(index + 1).repeat(32) }));
  const body = exported(spans, { 'revline.agent': 'traced', 'revline.revision': 1 });
  await server.http('POST', '/otlp/v1/traces', body, { 'content-type': 'application/json' });
  await server.pass(5000);
  await until(() => server.admin.getRun({ run: v5(`revline:trace:${spans[0].traceId}`, v5.URL) }));
}
