import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { PROTOBUF } from '#libs/otlp/codecs';
import { messagesWith } from '#libs/otlp/messages';
import { figure } from '../harness/figure.js';
import { load, TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const { Request } = messagesWith('bytes');
const [SPANS_IN_A_TRACE, TRACES_IN_A_REQUEST] = [8, 64];

const keyValues = (attributes) =>
  Object.entries(attributes).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: value } : { stringValue: value },
  }));
const words = (length) => `${randomBytes(4).toString('hex')} `.padEnd(length, 'Where is my order, and when? ');
const text = (role, length) => ({ role, parts: [{ type: 'text', content: words(length) }] });

/** A root, four model calls that each repeat the messages before, and three tool calls: about 7 KB. */
function trace() {
  const [traceId, rootId, start] = [randomBytes(16), randomBytes(8), Date.now() - 10_000];
  const spans = [];
  const add = (attributes, ids = { spanId: randomBytes(8), parentSpanId: rootId }) => {
    const [startTimeUnixNano, endTimeUnixNano] = [0, 1].map((more) => `${start + spans.length + more}000000`);
    spans.push({
      traceId,
      ...ids,
      name: 'span',
      startTimeUnixNano,
      endTimeUnixNano,
      attributes: keyValues(attributes),
    });
  };
  const messages = [text('system', 400), text('user', 100)];
  for (const id of ['a', 'b', 'c', undefined]) {
    const call = { type: 'tool_call', id, name: 'find', arguments: { order: 1001 } };
    const answer = id ? { role: 'assistant', parts: [call] } : text('assistant', 200);
    add({
      'gen_ai.operation.name': 'chat',
      'gen_ai.request.model': 'gpt-4o',
      'gen_ai.input.messages': JSON.stringify(messages),
      'gen_ai.output.messages': JSON.stringify([answer]),
      'gen_ai.usage.input_tokens': 500,
      'gen_ai.usage.output_tokens': 50,
    });
    if (!id) break;
    const response = words(100);
    messages.push(answer, { role: 'tool', parts: [{ type: 'tool_call_response', id, response }] });
    add({
      'gen_ai.operation.name': 'execute_tool',
      'gen_ai.tool.name': 'find',
      'gen_ai.tool.call.id': id,
      'gen_ai.tool.call.result': response,
    });
  }
  add({ 'gen_ai.operation.name': 'invoke_agent', 'user.id': 'ann' }, { spanId: rootId });
  return spans;
}

function exportRequest() {
  const resource = { attributes: keyValues({ 'revline.agent': 'traced', 'revline.revision': 1 }) };
  const spans = Array.from({ length: TRACES_IN_A_REQUEST }, trace).flat();
  const body = Request.encode(Request.fromObject({ resourceSpans: [{ resource, scopeSpans: [{ spans }] }] })).finish();
  const head = `POST /v1/workspaces/default/otlp/v1/traces HTTP/1.1\r\nhost: bench\r\nauthorization: Bearer ${TOKEN}\r\n`;
  const content = `content-type: ${PROTOBUF.mediaType}\r\ncontent-length: ${body.length}\r\n\r\n`;
  return Buffer.concat([Buffer.from(head + content), body]);
}

/** Until every trace is a run in the figures, so the five seconds that the last one waits count too. */
async function spansPerSecond(requests, samples) {
  const { url, client, stop, usage } = await startRevline();
  await client.createAgent({ name: 'traced', config: { instructions: 'Answer.' } });
  const traces = requests.length * TRACES_IN_A_REQUEST;
  const settle = async () => {
    while ((await client.getEvaluations({ agent: 'traced', revision: 1 })).runs < traces) await sleep(100);
    await client.listRuns({ limit: 1 });
  };
  const work = async (send, index) => {
    if ((await send(requests[index])).length > 0) throw new Error('Spans were rejected');
  };
  const before = await usage();
  const { perSecond } = await load(url, work, { connections: 4, count: requests.length, settle });
  samples.push((1000 * ((await usage()).cpuMilliseconds - before.cpuMilliseconds)) / (traces * SPANS_IN_A_TRACE));
  await stop();
  return perSecond * TRACES_IN_A_REQUEST * SPANS_IN_A_TRACE;
}

export async function* measure() {
  const requests = Array.from({ length: scaled(600) }, exportRequest);
  const cpu = [];
  const { rate } = await inRounds({ rate: () => spansPerSecond(requests, cpu) });
  yield figure({
    work: 'OTLP spans, 512 a request, until their runs can be queried',
    unit: '/s',
    samples: rate,
    atLeast: 12_000,
  });
  yield figure({ work: "The server's CPU time for a span", unit: 'µs', samples: cpu });
}
