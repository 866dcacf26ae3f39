// The addresses that stand outside the route table.
import { randomUUID } from 'node:crypto';

async function post(url, token, mediaType, body) {
  const accept = 'application/json, text/event-stream';
  const headers = { authorization: `Bearer ${token}`, 'content-type': mediaType, accept };
  const response = await fetch(url, { method: 'POST', headers, body });
  const text = await response.text();
  if (!response.ok) throw new Error(`${url} answered ${response.status}: ${text}`);
  return text;
}

/** One request of MCP, to a run's gateway or to the assistants' endpoint. */
export async function askMcp({ url, token }, method, params) {
  const text = await post(url, token, 'application/json', JSON.stringify({ jsonrpc: '2.0', id: 1, method, params }));
  const { result } = JSON.parse(/^(?:data: )?(\{.*)$/m.exec(text)[1]);
  if (!result || result.isError) throw new Error(text);
  return result;
}

/** With no key, every write after the first would be a repeat, and not made. */
export const callTool = (endpoint, name, input) =>
  askMcp(endpoint, 'tools/call', { name, arguments: input, _meta: { 'revline/key': randomUUID() } });

export const exportSpans = ({ url, token }, spans) =>
  post(`${url}/v1/workspaces/default/otlp/v1/traces`, token, 'application/x-protobuf', spans);
