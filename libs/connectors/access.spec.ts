import { expect, test } from '@jest/globals';
import { accessTo } from './access.js';
import { ConnectorsSettings } from './settings.js';

const { crm } = ConnectorsSettings.parse({
  crm: {
    url: 'http://127.0.0.1/mcp',
    headers: { Authorization: 'Bearer operators-token', 'X-Region': 'europe-west' },
    memberCredential: { header: 'AUTHORIZATION', prefix: 'Bearer ' },
  },
});
const credential = 'a "quoted"/secret';
const { values, redact } = accessTo(crm, {}, credential);

test("a member's credential replaces the operator's header, however either is spelled", () => {
  expect(values).toEqual({ authorization: `Bearer ${credential}`, 'x-region': 'europe-west' });
});

test('secrets are blotted out in each usual spelling, and other settings are left alone', () => {
  const echoes = [credential, encodeURIComponent(credential), btoa(credential), 'operators-token'];
  expect(redact({ [credential]: echoes, json: JSON.stringify(credential), region: 'europe-west' })).toEqual({
    '[redacted]': echoes.map(() => '[redacted]'),
    json: '"[redacted]"',
    region: 'europe-west',
  });
});

test('nothing comes through that the log could not keep', () => {
  expect(redact(JSON.parse('[1e999, "\\ud800"]'))).toEqual([null, '\ufffd']);
  expect(() => redact(JSON.parse('['.repeat(100_000) + ']'.repeat(100_000)))).toThrow('limit of 64 levels');
});
