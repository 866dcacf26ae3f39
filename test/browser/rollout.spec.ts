import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'support';

describeInChromium('a rollout', server, (openTab) => {
  test('is offered first to a busy agent, and "Roll back" then stops only it', async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'One.' } });
    await server.admin.forkRevision({ agent, config: { instructions: 'Two.' }, activate: true });
    await server.admin.forkRevision({ agent, config: { instructions: 'Three.' } });
    const startedAt = new Date(server.clock.now()).toISOString();
    const run = { agent, revision: 2, startedAt, endedAt: startedAt, outcome: 'completed' };
    await server.admin.reportRuns({ runs: Array.from({ length: 100 }, () => ({ ...run, id: randomUUID() })) });

    const tab = await openTab(`/agents/${agent}/runs?activate=3`, ADMIN_TOKEN);
    await tab.type('Phases', '20:30m, 50');
    await tab.submit('Roll out revision 3');
    await tab.see('20% for 30 minutes');
    await tab.press('Advance…');
    await tab.submit('Advance');
    await tab.see('Revision 3 gets 50% of runs');

    await tab.press('Roll back');
    await tab.submit('Stop the rollout');
    await tab.see('The rollout was stopped by admin');
    await tab.press('Roll back');
    await tab.see('The rollout of revision 3 has been stopped already');
    expect(await tab.find('checkbox', 'Replace revision 2 all the same').getAttribute('required')).toBe('');
    expect(await server.admin.getRollout({ agent })).toMatchObject({ status: 'stopped', phase: 2, control: 2 });
  });
});
