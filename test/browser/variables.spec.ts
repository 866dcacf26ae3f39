import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'refunds';

describeInChromium('variables', server, (openTab) => {
  test('variables and parameters are set in the builder, and a test asks for the values', async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'Help {{customer}}, {{tone}}.' } });
    await server.admin.forkRevision({ agent });
    const tab = await openTab(`/agents/${agent}/revisions/2`, ADMIN_TOKEN);
    for (const name of ['customer', 'tone']) {
      await tab.type('Add a variable', name, 'combobox');
      await tab.page.keyboard.press('Enter');
    }
    await tab.press('tone has a default', 'checkbox');
    await tab.type('Default of tone', 'briefly');
    await tab.type('Temperature', '0.2', 'spinbutton');
    await tab.press('Save');
    const saved = { variables: { customer: null, tone: 'briefly' }, parameters: { temperature: 0.2 } };
    await until(async () =>
      expect((await server.admin.getRevision({ agent, revision: 2 })).config).toMatchObject(saved),
    );
    await tab.page.setViewportSize({ width: 1300, height: 1500 });

    await tab.press('Test');
    await tab.type('{{customer}}', 'Ann');
    await tab.submit('Start the test');
    expect(await server.admin.claimRun()).toMatchObject({ instructions: 'Help Ann, briefly.' });
  });

  test('a schedule and a webhook ask for the values, and a change keeps them', async () => {
    const { admin } = server;
    await admin.createAgent({ name: agent, config: { instructions: '{{customer}}', variables: { customer: null } } });
    await admin.createSchedule({ agent, cron: '0 9 * * *', variables: { later: 'kept' } });
    const tab = await openTab(`/agents/${agent}/wiring`, ADMIN_TOKEN);
    await tab.press('Change');
    await tab.type('{{customer}}', 'Ann');
    await tab.submit('Save');
    expect((await admin.listSchedules({ agent })).items[0].variables).toEqual({ later: 'kept', customer: 'Ann' });

    await tab.press('Add a trigger');
    await tab.type('{{customer}}', 'Bob');
    await tab.press('Add');
    await until(async () =>
      expect((await admin.listTriggers({ agent })).items).toMatchObject([{ variables: { customer: 'Bob' } }]),
    );
  });
});
