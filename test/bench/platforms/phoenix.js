import { scratchFolder } from '../harness/scratch.js';
import { http, post, servePython } from './process.js';

/** Its gRPC port listens on every interface, whatever the host, and no setting closes it. Nothing here uses it. */
const WITHOUT_GRPC = `
from unittest.mock import AsyncMock, patch
from phoenix.server.main import main
with patch("phoenix.server.grpc_server.GrpcServer.__aenter__", AsyncMock()):
    main()`;

const versionOf = ({ instructions }) => ({
  model_provider: 'OPENAI',
  model_name: 'gpt-4o',
  template: { type: 'chat', messages: [{ role: 'system', content: instructions }] },
  template_type: 'CHAT',
  template_format: 'MUSTACHE',
  invocation_parameters: { type: 'openai', openai: {} },
});

/** With no access log, assistant, telemetry or downloads. It runs in one process, and on SQLite it does not sync. */
export async function startPhoenix(python, postgres) {
  const folder = scratchFolder();
  const { url, stop } = await servePython(python, folder, {
    argumentsFor: (port) => ['-c', WITHOUT_GRPC, 'serve', '--host', '127.0.0.1', '--port', port],
    env: {
      PHOENIX_HOST: '127.0.0.1',
      PHOENIX_WORKING_DIR: folder,
      PHOENIX_SQL_DATABASE_URL: postgres?.replace('postgres:', 'postgresql:'),
      PHOENIX_TELEMETRY_ENABLED: 'false',
      PHOENIX_ALLOW_EXTERNAL_RESOURCES: 'false',
      PHOENIX_DISABLE_AGENT_ASSISTANT: 'true',
      PHOENIX_ENABLE_MCP_SERVER: 'false',
      PHOENIX_LOGGING_LEVEL: 'warning',
      PHOENIX_MAX_SPANS_QUEUE_SIZE: '1000000',
    },
    healthPath: '/healthz',
  });
  return {
    url,
    stop,
    exportOf: (spans) => http('POST', '/v1/traces', spans),
    async countSpans() {
      const { data } = await post(`${url}/graphql`, { query: '{ projects { edges { node { recordCount } } } }' });
      return data.projects.edges.reduce((sum, { node }) => sum + node.recordCount, 0);
    },
    async createPrompt(send, name, config) {
      await send(http('POST', '/v1/prompts', { prompt: { name }, version: versionOf(config) }));
      await this.publish(send, name, config);
    },
    publish: (send, name, config) =>
      send(http('POST', `/v1/prompts/${name}/versions`, { version: versionOf(config), tags: [{ name: 'live' }] })),
    readOf: (name) => http('GET', `/v1/prompts/${name}/tags/live`),
  };
}
