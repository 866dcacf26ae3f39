import { expect, test } from '@jest/globals';
import { accessTo } from './access.js';
import { ConnectorsSettings } from './settings.js';

const redactorOf = (settings: object) =>
  accessTo(ConnectorsSettings.parse({ crm: settings }).crm, {}, undefined).redact;

test.each([
  ['hunter-two', ['--api-key', 'hunter-two']],
  ['hunter-two', ['--password=hunter-two']],
  ['hunter-two', ['run', '-e', 'CRM_TOKEN=hunter-two']],
  ['hunter-two', ['--env=CRM_TOKEN=hunter-two']],
  ['hunter-two', ['--header', 'Authorization: Bearer hunter-two']],
  ['hunter-two', ['--header', 'X-Api-Key:hunter-two']],
  ['hunter-two', ['--config', '{"apiKey": "hunter-two"}']],
  ['hunter-two', ['-c', 'crm serve --token hunter-two']],
  ['k3J9x0Qm7Zp2Lw8R', ['mcp-remote', 'https://mcp.example.com/s/k3J9x0Qm7Zp2Lw8R/mcp']],
  ['k3J9x0Qm7Zp2Lw8R', ['-k', 'k3J9x0Qm7Zp2Lw8R']],
  ...[
    ...['sk-live-abcdefghijkl', 'my-secret-value', 'hunter2hunter2', '0f8fad5b-d9cb-469f-a165-70867728950e'],
    ...['wJalrXUtnFEMI/K7MDENG/bPxRfiCY', 'eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln', '110201543:AAHdqTcvCH1vGWJxfSeo'],
    ...['s3cr3t-Pa55', 'Tr0ub4dor&3'],
  ].map((secret) => [secret, ['crm.js', secret]] as [string, string[]]),
])('%s is blotted out where the arguments are %j', (secret, args) => {
  expect(redactorOf({ command: 'crm', args })(`It is ${secret}.`)).toBe('It is [redacted].');
});

test('what a reply may well need is left alone', () => {
  const args = [
    ...['-y', '@modelcontextprotocol/server-filesystem@2026.8.31', '/tmp/files-x8Qz3k', 'C:\\Users\\a1b2\\Documents'],
    ...['mcp-server-sqlite', 'data/shop-2024a1.db', 'acme-production-2024', 'MyCustomerDatabase', 'Europe/Amsterdam'],
    ...['--no-auth', './public', '--key-file', 'signing.pem', '--max-tokens', '100000', '--auth-mode=disabled'],
    ...['--project-id', '0f8fad5b-d9cb-469f-a165-70867728950e', '123456789012', 'ghcr.io/github/github-mcp-server'],
  ];
  const env = { SLACK_ROOMS: 'C01AB2CD3EF4G' };
  const echoes = [...args, 'disabled', env.SLACK_ROOMS];
  expect(redactorOf({ command: 'npx', args, env })(echoes)).toEqual(echoes);
});
