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

test('so are the secrets inside an address, and each line of a key', () => {
  const { db, wiki } = ConnectorsSettings.parse({
    db: {
      command: 'db',
      args: ['--from=postgres://app:postgres@127.0.0.1/shop'],
      env: { CACHE_URL: 'redis://:cache-word@127.0.0.1' },
      secretEnv: ['SIGNER'],
    },
    wiki: { url: 'http://127.0.0.1/mcp?api_key=wiki-word&space=handbook' },
  });
  const echoes = ['postgres://app:postgres@127.0.0.1/shop', 'redis://:cache-word@127.0.0.1', 'line-two'];
  expect(accessTo(db, { SIGNER: 'line-one\nline-two' }, undefined).redact(echoes)).toEqual([
    'postgres://[redacted]@127.0.0.1/shop',
    'redis://[redacted]@127.0.0.1',
    '[redacted]',
  ]);
  expect(accessTo(wiki, {}, undefined).redact('wiki-word in handbook')).toBe('[redacted] in handbook');
});

test('nothing comes through that the log could not keep', () => {
  expect(redact(JSON.parse('[1e999, "\\ud800"]'))).toEqual([null, '\ufffd']);
  expect(() => redact(JSON.parse('['.repeat(100_000) + ']'.repeat(100_000)))).toThrow('limit of 64 levels');
});
