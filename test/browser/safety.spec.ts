import { beforeEach, expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'счета.v2';
const ADDRESS = `/agents/${encodeURIComponent(agent)}`;
const MARKUP = '<img src=x onerror=alert(1)><b id="injected">bold</b>';

describeInChromium('safety', server, (openTab) => {
  beforeEach(async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'One.' } });
    for (const instructions of ['Two.', MARKUP])
      await server.admin.forkRevision({ agent, config: { instructions, title: MARKUP }, activate: true, name: MARKUP });
  });

  test('two people who react to one incident make one rollback', async () => {
    const tab = await openTab(ADDRESS, ADMIN_TOKEN);
    await tab.press('Roll back');
    await tab.see('Last known good');
    await server.admin.rollBack({ agent });
    await tab.see('There is nothing left to do');
    expect(await tab.find('button', 'Roll back to revision 2').isDisabled()).toBe(true);
    await tab.see('admin rolled back from revision 3 to 2');
  });

  test('a second rollback says who made the first, and asks', async () => {
    await (await server.member('ops-1', 'operator')).rollBack({ agent });
    const tab = await openTab(ADDRESS, ADMIN_TOKEN);
    await tab.press('Roll back');
    await tab.see('ops-1 rolled back from revision 3 to 2');
    await tab.press('Roll back to revision 1');
    await tab.page.locator('input:invalid').waitFor({ state: 'attached' });
    expect(await server.admin.getAgent({ agent })).toMatchObject({ activeRevision: 2 });
    await tab.press('Replace revision 2 all the same', 'checkbox');
    await tab.submit('Roll back to revision 1');
    expect(await server.admin.getAgent({ agent })).toMatchObject({ activeRevision: 1 });
  });

  test('return to dry run and stop ask first', async () => {
    await server.admin.promoteAgent({ agent });
    const tab = await openTab(ADDRESS, ADMIN_TOKEN);
    await tab.press('Return to dry run');
    await tab.see('Its writes are simulated');
    await tab.press('Cancel');
    await tab.press('Pause or stop');
    await tab.find('menuitem', 'Stop everything…').press('Enter');
    await tab.see('interrupts every run in flight');
    expect(await server.admin.getAgent({ agent })).toMatchObject({ mode: 'live', paused: false });
    await tab.press('Stop');
    await tab.dialogClosed();
    expect(await server.admin.getAgent({ agent })).toMatchObject({ mode: 'live', paused: true });
  });

  test('a case that a stop held can be reopened', async () => {
    const queue = 'bills';
    await server.admin.createQueue({ name: queue });
    await server.admin.forkRevision({ agent, config: { instructions: 'Pay.', queues: [queue] }, activate: true });
    await server.admin.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
    await server.admin.addCase({ queue, input: 'Bill 7' });
    await server.admin.claimRun();
    await server.admin.stopAgent({ agent });
    const tab = await openTab(`${ADDRESS}/wiring`, ADMIN_TOKEN);
    await tab.press('Held cases');
    await tab.see('Bill 7');
    await tab.press('Reopen');
    await tab.see('No real writes');
    await tab.press('Reopen 1 case');
    await tab.see('1 pending, 0 running, 0 held');
  });

  test('markup is shown as text, and erased text as erased', async () => {
    const { id: run, lease } = await server.admin.requestRun({ agent, input: 'Bill 7', claim: true });
    await server.admin.recordSteps({ run, lease: lease!, steps: [{ role: 'user', content: MARKUP }] });
    await server.admin.finishRun({ run, lease: lease!, outcome: 'completed' });
    const tab = await openTab('/', ADMIN_TOKEN);
    for (const address of [`${ADDRESS}?activate=2`, `${ADDRESS}/history/postmortem`, `/runs/${run}`]) {
      await tab.open(address);
      await tab.see(MARKUP, tab.page.locator('del, ins, pre'));
      expect(await tab.page.locator('#injected').count()).toBe(0);
    }
    await server.admin.eraseContent({ run, reason: 'A request' });
    await tab.see('This step was erased');
    await tab.see('This was erased', tab.find('region', 'Input'));
    await tab.see('None.', tab.find('region', 'Output'));
  });

  test('hidden source is shown as hidden, and cannot be edited', async () => {
    await server.restart({ hideAgentSource: true });
    const tab = await openTab(ADDRESS, ADMIN_TOKEN);
    await tab.see("hides agents' source", tab.find('region', 'Instructions'));
    expect(await tab.find('textbox', 'Title').isEditable()).toBe(false);
    expect(await tab.page.getByRole('button', { name: /Assistant|New draft/ }).count()).toBe(0);
    await tab.press('Roll back');
    await tab.see("It changed. This server hides agents' source");
  });

  test('a role sees only what it may do, and a revoked token is signed out', async () => {
    const { token, tokenId } = await server.admin.addMember({ name: 'audit-1', role: 'auditor' });
    const tab = await openTab(ADDRESS, token);
    await tab.see(MARKUP, tab.find('textbox', 'Instructions'));
    const buttons = tab.page.getByRole('main').getByRole('button');
    expect(await buttons.allTextContents()).toEqual([expect.stringMatching(/^Revision 3/), 'Version 2']);

    await server.admin.changeMember({ member: 'audit-1', role: 'editor' });
    await tab.find('button', 'New draft').waitFor();
    expect(await tab.page.getByText(/Roll back|Promote|Members/).count()).toBe(0);
    await server.admin.revokeToken({ member: 'audit-1', id: tokenId });
    await tab.see('Your token has expired or was revoked');
  });
});
