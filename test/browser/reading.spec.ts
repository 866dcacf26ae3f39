import { beforeEach, expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'invoices';

describeInChromium('what was read is what is acted on', server, (openTab) => {
  beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay it.' } }));

  test('a deploy is refused if the copy moved on while its dialog was open', async () => {
    const copy = (await server.admin.createStagingCopy({ agent, name: 'trial' })).name;
    const change = (instructions: string) =>
      server.admin.forkRevision({ agent: copy, config: { instructions }, activate: true });
    await change('Read.');
    const tab = await openTab(`/agents/${copy}`, ADMIN_TOKEN);
    await tab.press(/^Deploy/);
    await tab.see("This copy's revision 2 replaces");
    await change('Unread.');
    await tab.see('Revision 3 active');
    await tab.find('dialog', `Deploy to ${agent}`).getByRole('button', { name: 'Deploy', exact: true }).click();
    await tab.see('not the one that you read');
    expect(await server.admin.getAgent({ agent })).toMatchObject({ activeRevision: 1 });
  });

  test('an approval is refused if the draft was saved while its dialog was open', async () => {
    await server.admin.changePolicy({ requireReview: true });
    const author = await server.member('editor-1', 'editor');
    await author.forkRevision({ agent, config: { instructions: 'Read.' } });
    const tab = await openTab(`/agents/${agent}?activate=2`, ADMIN_TOKEN);
    await tab.see('requires review');
    await author.saveRevision({ agent, revision: 2, ifMatch: '2', config: { instructions: 'Unread.' } });
    await tab.see('Somebody saved this draft');
    await tab.press('Approve');
    await tab.see('not the one that you read');
    expect(await server.admin.getRevision({ agent, revision: 2 })).toMatchObject({ approvedBy: null });
  });
});
