import { once } from 'node:events';
import { createServer, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { readOperatorFile } from '../../apps/server/platform/config/operator-file.js';
import { useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { failing, naming, someWitnessKey, untilWitnesses } from './witnessing.js';

const server = useServer();
const key = someWitnessKey('liar.example');
let requests = 0;
let answer: (response: ServerResponse) => unknown = () => undefined;
const standIn = createServer((_, response) => void (requests++, answer(response)));
const named = () => naming(server, { url: `http://127.0.0.1:${(standIn.address() as AddressInfo).port}/`, key });
beforeAll(() => once(standIn.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => standIn.close().closeAllConnections());

test('a witness that hangs holds up no command, and a flood of them asks it nothing more', async () => {
  await server.restart(named());
  await until(() => expect(requests).toBe(1));
  for (let each = 0; each < 20; each++) await server.admin.addMember({ name: `m${each}`, role: 'auditor' });
  expect((await server.admin.getWitnesses()).witnesses).toMatchObject([{ size: 0, behind: (await server.head()) + 1 }]);
  expect(requests).toBe(1);
});

test('no lie is kept as a cosignature, and each is named', async () => {
  const forged = Buffer.concat([Buffer.from(key.split('+')[1], 'hex'), Buffer.alloc(72).fill(1, 7)]).toString('base64');
  const lies: [number, () => string, string, string][] = [
    [200, () => `— liar.example ${forged}\n`, 'invalid-answer', 'no valid cosignature'],
    [503, () => '', 'unreachable', 'HTTP 503'],
    [200, () => '<html>'.repeat(50_000), 'invalid-answer', 'no valid cosignature'],
    [409, () => '1000000\n', 'refused', 'No restore is on record'],
    [409, () => `${1 + (requests % 2)}\n`, 'invalid-answer', 'conflicts in a row'],
    [409, () => '3\n', 'refused', 'cosigned 3 events'],
    [409, () => 'soon', 'invalid-answer', 'HTTP 409'],
    [307, () => '', 'invalid-answer', 'HTTP 307'],
  ];
  answer = (response) => response.destroy();
  await server.restart(named());
  await untilWitnesses(server, [failing('unreachable')]);
  for (const [status, body, code, words] of lies) {
    answer = (response) => response.writeHead(status, { location: '/elsewhere' }).end(body());
    await untilWitnesses(server, [{ checkpoint: null, ...failing(code, words) }]);
  }
});

test("the operator's file names what is wrong with a witness", async () => {
  const url = 'https://witness.example/w';
  const read = (...witnesses: object[]) => readOperatorFile(naming(server, ...witnesses).config).witnesses;
  for (const typed of [url, `${url}/`, `${url}/add-checkpoint`])
    expect(read({ url: typed, key })[0].url).toBe(`${url}/add-checkpoint`);
  const ours = await server.admin.getVerifierKey();
  expect(() => read({ url, key: ours })).toThrow(/witnesses.*key.*This is a log's key/);
  expect(() => read({ url, key: key.slice(0, -4) })).toThrow('copied whole');
  expect(() => read({ url, key }, { url, key })).toThrow('List each witness once');
});
