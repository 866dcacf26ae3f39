import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'refunds';

describeInChromium('recall', server, (openTab) => {
  test('a rollback leads to the recall list and to the post-mortem', async () => {
    const { admin, clock } = server;
    await admin.createAgent({ name: agent, config: { instructions: 'One.' } });
    await admin.forkRevision({ agent, config: { instructions: 'Two.' }, activate: true });
    const at = new Date(clock.now()).toISOString();
    const run = { agent, revision: 2, startedAt: at, endedAt: at, outcome: 'failed' as const };
    const steps = [{ type: 'tool_use', id: 'a', name: 'refund', input: { order: 7 } }];
    const runs = [{ user: '<b>Zoë</b>', steps }, { user: 'bob' }].map((own) => ({ ...run, ...own, id: randomUUID() }));
    await admin.reportRuns({ runs });

    const tab = await openTab(`/agents/${agent}/wiring`, ADMIN_TOKEN);
    await admin.rollBack({ agent });
    await tab.see('Revision 2 had 2 runs for 2 users');
    await tab.press('Recall list', 'link');
    await tab.see('bob');
    await tab.replace('Tool', 'refund');
    await tab.page.keyboard.press('Enter');
    await tab.page.getByText('bob').waitFor({ state: 'detached' });
    for (const text of ['<b>Zoë</b>', 'Transcript only', 'Within these filters, revision 2 had 1 run for 1 user'])
      await tab.see(text);

    await tab.page.getByText('Post-mortem', { exact: true }).click();
    await tab.see('changed the instructions of revision 1.');
    expect(await tab.find('img', 'Rates over time, by revision').locator('circle > title').count()).toBe(1);
  });
});
