import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'refunds';

describeInChromium('labels', server, (openTab) => {
  test('a reported run leads to its conversation, and the list filters by user', async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'Refund.' } });
    await server.admin.forkRevision({ agent, config: { instructions: 'Refund less.' }, activate: true });
    const now = new Date(server.clock.now()).toISOString();
    const runs = [
      { revision: 1, conversation: 'a&b <c>', user: 'ada', input: 'First turn', tags: ['eu', 'beta'] },
      { revision: 2, conversation: 'a&b <c>', user: 'bob', input: 'Second turn' },
      { revision: 2, conversation: 'other', user: 'bob', input: 'Elsewhere' },
    ].map((run) => ({ id: randomUUID(), agent, startedAt: now, endedAt: now, outcome: 'completed', ...run }));
    await server.admin.reportRuns({ runs });

    const tab = await openTab(`/runs/${runs[0].id}`, ADMIN_TOKEN);
    await tab.see('Revision 1 had been withdrawn');
    await tab.find('link', 'a&b <c>').click();
    await tab.see('Second turn');
    expect(await tab.page.getByText('Elsewhere').count()).toBe(0);
    await tab.find('textbox', 'User').fill('bob');
    await tab.page.getByText('First turn').waitFor({ state: 'detached' });
    await tab.see('Second turn');
  });
});
