// An MCP server that writes its JSON by hand, as one in a language with 64-bit integers would.
// Its tools answer with the very text of their arguments. Run as a program, it speaks stdio.
import { createInterface } from 'node:readline';

const ID = '{"type":"integer","minimum":0,"maximum":18446744073709551615}';
const SCHEMA =
  `{"type":"object","$defs":{"Line":{"type":"object","properties":{"id":{"anyOf":[${ID},{"type":"null"}]}}}},
  "properties":{"id":${ID},"memo":{"type":"string"},"book":{"enum":[9007199254740993]},
  "lines":{"type":"array","items":{"$ref":"#/$defs/Line"}}}}`.replaceAll('\n', '');
const OUTPUT = '{"type":"object","properties":{"id":{"type":"integer"}}}';

export function answer(text) {
  const { id, method } = JSON.parse(text);
  const sent = JSON.stringify(/"arguments":(.*\})\},"jsonrpc"/.exec(text)?.[1]);
  const result = {
    initialize: '{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"l","version":"1"}}',
    'tools/list': `{"tools":[{"name":"post","inputSchema":${SCHEMA},"outputSchema":${OUTPUT}}]}`,
    'tools/call': `{"content":[{"type":"text","text":${sent}}],"structuredContent":{"id":820982911946154508,"sum":0.5}}`,
  }[method];
  return result && `{"jsonrpc":"2.0","id":${id},"result":${result}}`;
}

if (process.argv[1].endsWith('ledger-connector.js')) {
  for await (const line of createInterface({ input: process.stdin })) console.log(answer(line) ?? '');
}
