import { beforeEach, expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer({ config: useCrm().config });
const agent = 'invoices';
const draft = { agent, revision: 2 };
const DRAFT = `/agents/${agent}/revisions/2`;

describeInChromium('editing', server, (openTab) => {
  beforeEach(async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'Read it.\r\nPay it.' } });
    await server.admin.forkRevision({ agent });
  });

  test('typing in the active revision offers a draft, and keeps its line ends', async () => {
    const tab = await openTab(`/agents/${agent}`, ADMIN_TOKEN);
    await tab.see('Pay it.');
    await tab.type('Instructions', ' Once.');
    await tab.press('Continue in a draft');
    await tab.see('Unsaved edits, kept for you');
    const { config } = await server.admin.getEdits({ agent, revision: 3 });
    expect(config).toEqual({ instructions: 'Read it.\r\nPay it. Once.' });

    await tab.press('Discard');
    await tab.see('is thrown away');
    await tab.press('Discard');
    await tab.see('Saved as version 1');
    await tab.press('Builder', 'link');
    await tab.see('Revision 1 is frozen');
    expect(await tab.page.getByText('Once.').count()).toBe(0);
  });

  test('a refused save shows each fault at its field', async () => {
    const config = { instructions: ' ', tools: ['crm.gone'], limits: { steps: 0 } };
    await server.admin.putEdits({ ...draft, config });
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.see('unknown', tab.find('group', 'Tools').getByRole('listitem'));
    await tab.press('Save');
    await tab.see('must not be empty', tab.find('region', 'Instructions'));
    await tab.see('The catalog has no tool "crm.gone"', tab.find('group', 'Tools'));
    expect(await tab.find('spinbutton', 'Most steps in a run').getAttribute('aria-invalid')).toBe('true');
  });

  test("a stale save shows the other version, and keeps the person's text", async () => {
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.see('Pay it.');
    await tab.type('Instructions', ' Mine.');
    const colleague = await server.member('editor-1', 'editor');
    await colleague.saveRevision({
      ...draft,
      ifMatch: '1',
      config: { title: 'Theirs', instructions: 'Read it.\r\nPay it.' },
    });
    await tab.press('Save');
    await tab.see('editor-1 saved version 2');
    await tab.see('Theirs', tab.page.locator('ins'));
    expect(await server.admin.getRevision(draft)).toMatchObject({ version: 2 });

    await tab.press('Keep my edits on top of it');
    await tab.press('Save');
    await tab.see('Saved as version 3');
    const { config } = await server.admin.getRevision(draft);
    expect(config).toEqual({ title: 'Theirs', instructions: 'Read it.\r\nPay it. Mine.' });
  });

  test("edits that a colleague's activation overtook are still stale in the next draft", async () => {
    await server.admin.putEdits({ ...draft, config: { instructions: 'Mine.' } });
    const colleague = await server.member('ops-1', 'operator');
    await colleague.saveRevision({ ...draft, ifMatch: '1', config: { title: 'Theirs', instructions: 'Pay it.' } });
    await colleague.activateRevision(draft);
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.press('Continue in a draft');
    await tab.see('version 2 came in between');
    const edits = await server.admin.getEdits({ agent, revision: 3 });
    expect(edits).toMatchObject({ savedSince: true, config: { instructions: 'Mine.' } });
  });

  test('what is typed just before leaving the builder reaches the server', async () => {
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.see('Pay it.');
    await tab.type('Instructions', ' Last.');
    const kept = tab.page.waitForResponse((response) => response.request().postData()?.includes('Last.') ?? false);
    await tab.find('link', 'Wiring').click();
    await kept;
    expect((await server.admin.getEdits(draft)).config).toEqual({ instructions: 'Read it.\r\nPay it. Last.' });
  });

  test('a lost connection is shown, and what is typed meanwhile reaches the server after it', async () => {
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.see('Pay it.');
    const port = Number(new URL(server.url).port);
    await server.stop();
    await tab.see('Connection lost');
    await tab.type('Instructions', ' Offline.');
    await tab.see('kept in this browser');
    await server.start({ port });
    await tab.see('kept for you');
    expect((await server.admin.getEdits(draft)).config).toEqual({ instructions: 'Read it.\r\nPay it. Offline.' });
    expect(await tab.page.getByText('Connection lost').count()).toBe(0);
  });
});
