import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'invoices';

describeInChromium('review', server, (openTab) => {
  test("a colleague's fork of your own text is not offered for your approval, and another's is", async () => {
    const { admin } = server;
    await admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
    await admin.changePolicy({ requireReview: true });
    await admin.forkRevision({ agent, config: { instructions: 'Pay twice.' } });
    const colleague = await server.member('ops-1', 'operator');
    await colleague.forkRevision({ agent, from: 2 });
    await colleague.forkRevision({ agent, config: { instructions: 'Pay once.' } });

    const tab = await openTab(`/agents/${agent}?activate=3`, ADMIN_TOKEN);
    await tab.see('comes from what you saved in revision 2');
    expect(await tab.find('button', 'Approve').count()).toBe(0);
    await tab.open(`/agents/${agent}?activate=4`);
    await tab.press('Approve');
    await tab.see('Revision 4 is approved');
  });
});
