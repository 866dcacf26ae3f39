import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();

describeInChromium('a cold start', server, (openTab) => {
  test.each([
    ['/agents/invoices/evaluations', 'chart'],
    ['/agents/invoices/history', 'timeline'],
    ['/agents/invoices/revisions/2', 'text-editor'],
  ])('at %s fetches the %s before any read is answered', async (address, part) => {
    const tab = await openTab('/members', ADMIN_TOKEN);
    await tab.see('Require review');
    await tab.page.route('**/v1/**', () => undefined);
    const fetched = tab.page.waitForResponse(new RegExp(`/assets/${part}-`));
    await tab.open(address);
    expect((await fetched).ok()).toBe(true);
  });
});
