import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { readOperatorFile } from './operator-file.js';

const folder = mkdtempSync(join(tmpdir(), 'revline-operator-'));
afterAll(() => rmSync(folder, { recursive: true }));

function read(content: string | Buffer) {
  writeFileSync(join(folder, 'revline.yaml'), content);
  return readOperatorFile(join(folder, 'revline.yaml'));
}

const clean =
  '# Ours\nserve:\n  hideAgentSource: true\nconnectors:\n  crm:\n    command: crm\n    args: [a, hunter2]\n';

test('a file from Windows reads like a clean one', () => {
  expect(read(`\ufeff${clean.replaceAll('\n', '\r\n')}`)).toEqual(read(clean));
});

test.each<[string | Buffer, RegExp]>([
  [clean.replace('  hide', '\u00a0\u00a0hide'), /line 3: .*no-break space/],
  [clean.replace('command: ', 'command:\u00a0'), /line 6: .*no-break space/],
  [clean.replace(', ', ',\u00a0'), /line 7: .*no-break space/],
  [clean.replaceAll('\n', '\r'), /line 1: .*carriage return/],
  [`\`\`\`yaml\n${clean}\`\`\`\n`, /line 1: .*code fence/],
  [clean.replace('hunter2', '“hunter2”'), /line 7: .*curly quotes/],
  [clean.replace('hunter2]', '"hunter2]'), /line 7: The YAML is not valid/],
  [`${clean}    timeoutSeconds: 9007199254740993\n`, /line 8: .*cannot be kept exactly/],
  [Buffer.from(clean, 'utf16le'), /UTF-16/],
])('a refusal names its cause, and quotes no value: %#', (content, cause) => {
  expect(() => read(content)).toThrow(cause);
  expect(() => read(content)).not.toThrow('hunter2');
});

test('what a connector is handed stays as it was typed', () => {
  const { crm } = read(`${clean.replace('a, hunter2', '007, 1.10, 1e3')}    env: { ID: 9007199254740993 }`).connectors;
  expect(crm).toMatchObject({ args: ['007', '1.10', '1e3'], env: { ID: '9007199254740993' } });
  const oauth = '{ tokenUrl: "http://a/token", clientId: 0123, clientSecretEnv: SECRET }';
  const { wiki } = read(`connectors: { wiki: { url: "http://a/mcp", oauth: ${oauth} } }`).connectors;
  expect(wiki).toMatchObject({ oauth: { clientId: '0123' } });
});
