import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { failing, naming, someWitnessKey, untilWitnesses } from '../audit/witnessing.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { describeInChromium } from './tab.js';

const server = useServer();
let status = 503;
const standIn = createServer((_, response) => response.writeHead(status).end('99\n'));
beforeAll(() => once(standIn.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => standIn.close().closeAllConnections());

describeInChromium('witnesses', server, (openTab) => {
  test('the page follows a witness while the log is idle, and gives the way on after a restore', async () => {
    const url = `http://127.0.0.1:${(standIn.address() as AddressInfo).port}`;
    const witness = { url, key: someWitnessKey('witness.example') };
    await server.restart({ ...naming(server, witness), restored: 'The disk failed' });
    const tab = await openTab('/witnesses', ADMIN_TOKEN);
    await tab.see('Unreachable');
    await tab.see('4 events');
    status = 409;
    await untilWitnesses(server, [failing('refused')]);
    await tab.see('rightly so after the restore');
    await tab.press('Change the origin');
    await tab.submit('Change');
    const { origin } = await server.admin.getWitnesses();
    expect(origin.split('/')).toHaveLength(4);
    await until(async () => expect(await tab.find('textbox', 'Origin').inputValue()).toBe(origin));
  });
});
