import { ProblemError, send } from '#libs/api/client';
import { clientRoutes } from '#libs/api/client-routes';
import { SERVER_SENT } from '#libs/api/server-sent';
import { timed } from '../harness/figure.js';
import { askMcp, callTool, exportSpans } from './protocols.js';

/** What any server must do with a value: write it as JSON and read it back, or copy its bytes. */
function handlingTime(value) {
  const start = performance.now();
  if (value instanceof Uint8Array) Buffer.from(value).toString('latin1');
  else JSON.parse(JSON.stringify(value ?? null));
  return performance.now() - start;
}

async function bytesOf(response, { media }) {
  if (media !== SERVER_SENT) return Buffer.from(await response.arrayBuffer());
  for await (const first of response.body) return Buffer.from(first);
}

/**
 * A client that tells `record` of each call: `{ name, fields, writes, milliseconds, handling }`. `fields` names the
 * options that it was sent, and `handling` is the `handlingTime` of what went in and came out.
 */
export function stopwatch(connection, record) {
  async function watch(call, sent, work, read = (answer) => answer) {
    let arrived;
    const milliseconds = await timed(async () => (arrived = await work()));
    const answer = read(arrived);
    await record({ ...call, milliseconds, handling: handlingTime(sent) + handlingTime(answer) });
    return answer;
  }
  const method =
    (name, route) =>
    (input = {}, as = {}) => {
      const fields = Object.keys(input).filter((field) => !route.params?.[field] && !route.raw?.[field]);
      const work = () =>
        send({ ...connection, ...as }, route, input).then(
          (response) => bytesOf(response, route),
          (error) => Promise.reject(error instanceof ProblemError ? new Error(`${name}: ${error.message}`) : error),
        );
      const read = (bytes) => (route.media || bytes.length === 0 ? bytes : JSON.parse(bytes));
      return watch({ name, fields, writes: route.method !== 'GET' }, input.content || input, work, read);
    };
  return {
    ...Object.fromEntries(Object.entries(clientRoutes).map(([name, route]) => [name, method(name, route)])),
    exportSpans: (spans) =>
      watch({ name: 'OTLP', fields: [], writes: true }, spans, () => exportSpans(connection, spans)),
    listMcpTools: (endpoint) =>
      watch({ name: 'MCP tools/list', fields: [] }, null, () => askMcp(endpoint, 'tools/list')),
    callTool: (endpoint, tool, input, writes = false) =>
      watch({ name: `MCP ${tool}`, fields: [], writes }, input, () => callTool(endpoint, tool, input)),
  };
}
