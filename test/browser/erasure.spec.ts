import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'refunds';

describeInChromium('erasure', server, (openTab) => {
  test('an admin sets a period, erases a user, and reads what is still in use', async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'Refund.' } });
    const { id } = await server.admin.requestRun({ agent, input: 'Order 1001', user: 'ann' });
    const tab = await openTab('/members', ADMIN_TOKEN);
    await tab.press('Change how long runs keep their content');
    await tab.type("Days after which a run's content is erased", '30', 'spinbutton');
    await tab.submit('Save');
    await tab.see('erased after 30 days');
    expect((await server.admin.getPolicy()).retainRunContentDays).toBe(30);

    await tab.press('Erase a user');
    await tab.type('Your id of the user', 'ann');
    await tab.type('Reason', 'She asked');
    await tab.press('Erase for good');
    await tab.see(`Still in use by run ${id}`);
  });
});
