import { request, TOKEN } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { SPANS_IN_A_TRACE, TRACED } from '../harness/spans.js';
import { viewsCaughtUp } from '../harness/views.js';
import { http } from './process.js';

export async function startOurs() {
  const server = await startRevline();
  const { client } = server;
  await client.createAgent({ name: TRACED.agent, config: { instructions: 'Answer.' } });
  return {
    ...server,
    title: 'Revline',
    exportOf: (spans) =>
      http('POST', '/v1/workspaces/default/otlp/v1/traces', spans, { authorization: `Bearer ${TOKEN}` }),
    /** Only those of a trace that has become a run, five seconds after its root. */
    async countSpans() {
      const { runs } = await client.getEvaluations(TRACED);
      return runs * SPANS_IN_A_TRACE;
    },
    settle: () => viewsCaughtUp(server.url),
    createPrompt: (send, name, config) => send(request('POST', '/agents', { name, config })),
    publish: (send, name, config) => send(request('POST', `/agents/${name}/revisions`, { config, activate: true })),
    readOf: (name) => request('GET', `/agents/${name}/active`),
  };
}
