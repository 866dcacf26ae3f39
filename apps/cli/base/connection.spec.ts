import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { findConnection } from './connection.js';

const data = mkdtempSync(join(tmpdir(), 'revline-test-'));
writeFileSync(join(data, 'admin-token'), 'local\r\n');
afterAll(() => rmSync(data, { recursive: true }));

test('the defaults are the local server and its default workspace', async () => {
  expect(await findConnection({ data }, { REVLINE_URL: '', REVLINE_WORKSPACE: '' })).toEqual({
    url: 'http://127.0.0.1:7450',
    token: 'local',
    workspace: 'default',
  });
});

test('a flag wins over its variable', async () => {
  const env = { REVLINE_URL: 'https://a.example/revline/', REVLINE_TOKEN: 'given', REVLINE_WORKSPACE: 'one' };
  expect(await findConnection({}, env)).toEqual({ url: 'https://a.example/revline', token: 'given', workspace: 'one' });
  expect(await findConnection({ url: 'http://[::1]:1', workspace: 'two', data }, env)).toEqual({
    url: 'http://[::1]:1',
    token: 'local',
    workspace: 'two',
  });
});

test.each(['https://a.example', 'http://127.0.0.1.example', 'http://localhost.example', 'http://192.0.2.1:7450'])(
  "the data folder's token is not for %s",
  (url) => expect(findConnection({ url, data }, {})).rejects.toThrow('only sent to this machine'),
);
