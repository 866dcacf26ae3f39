import { expect, test } from '@jest/globals';
import type { Locator } from 'playwright-core';
import { useCrm } from '../support/crm.js';
import { askedApproval, eventually, HeldRun } from '../support/gateway.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium, type Tab } from './tab.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const agent = 'refunds';
const config = { instructions: 'Refund it.', tools: ['crm.refund'], gates: ['crm.refund'] };
const PHONE = { viewport: { width: 390, height: 780 } };

/** The next change reaches the server, and its answer does not come back. */
async function loseNextAnswer({ page }: Tab) {
  let lost = false;
  // Chromium may miss a route that is set while a document loads.
  await page.locator('#content').waitFor();
  await page.route('**/v1/**', async (route) => {
    if (lost || route.request().method() === 'GET') return route.fallback();
    lost = true;
    await route.fetch();
    await route.abort();
  });
}

async function middleOf(target: Locator) {
  const { x, y, width, height } = (await target.boundingBox())!;
  return [x + width / 2, y + height / 2] as const;
}

const hasFocus = (target: Locator) => target.and(target.page().locator(':focus')).waitFor();

describeInChromium('an action hits what the person saw, once', server, (openTab) => {
  test('no click or key meant for one call approves the next, and a card says what approving does', async () => {
    await server.admin.createAgent({ name: agent, config });
    await server.admin.promoteAgent({ agent });
    const [runs, ids] = [[] as HeldRun[], [] as string[]];
    for (const order of [1, 2, 3, 4]) {
      const run = await HeldRun.of(server.admin.requestRun({ agent, claim: true }));
      void run.call('crm.refund', { order }).catch(() => undefined);
      runs.push(run);
      ids.push(await askedApproval(server.admin, run.id));
    }
    const tab = await openTab('/approvals', ADMIN_TOKEN);
    const { mouse, keyboard } = tab.page;
    const approve = tab.find('button', 'Approve');
    const left = (cards: number) => tab.page.locator('.approval.pending').nth(cards).waitFor({ state: 'detached' });
    await tab.see('for real');

    // The second click of a double click arrives after the list has shifted.
    await approve.click();
    await left(3);
    await approve.click({ trial: true });
    await mouse.down({ clickCount: 2 });
    await mouse.up({ clickCount: 2 });

    // A colleague decides just before the click, which is made at that very moment however slow the test is.
    const [x, y] = await middleOf(approve);
    await tab.page.evaluate(
      ([x, y]) =>
        new MutationObserver((_, observer) => {
          if (document.querySelectorAll('.approval.pending').length > 2) return;
          observer.disconnect();
          document.elementFromPoint(x, y)!.dispatchEvent(new MouseEvent('click', { bubbles: true, detail: 1 }));
        }).observe(document.body, { childList: true, subtree: true }),
      [x, y],
    );
    await server.admin.denyCall({ approval: ids[1]! });
    await tab.see('The page moved just as you clicked');

    await tab.press('Approve');
    await left(1);
    await keyboard.press('Enter');
    await hasFocus(tab.page.locator('main div'));

    await eventually(() => crm.calls().length === 2);
    await server.admin.returnToDryRun({ agent });
    await tab.see('only simulates the call');
    expect((await server.admin.listApprovals()).items).toMatchObject(
      ['approved', 'denied', 'approved', 'pending'].map((status) => ({ status })),
    );
    await Promise.all(runs.map(({ mcp }) => mcp.close()));
  });

  test('a supervised write is not called a dry run, and settling it shows the call and asks', async () => {
    await server.admin.createAgent({ name: agent, config });
    const run = await HeldRun.of(
      server.admin.requestTestRun({ agent, revision: 1, writes: 'supervised', claim: true }),
    );
    const called = run.call('crm.refund', { order: 77, behave: 'die' });
    await server.admin.approveCall({ approval: await askedApproval(server.admin, run.id) });
    const call = (await called).id!;
    const tab = await openTab(`/runs/${run.id}`, ADMIN_TOKEN);
    await tab.see('Supervised');
    expect(await tab.page.getByText('Dry run', { exact: true }).count()).toBe(0);

    await tab.reach(tab.find('button', 'It was not'));
    await tab.page.keyboard.down('Enter');
    await tab.see('"order": 77', tab.page.getByRole('dialog'));
    await tab.reach(tab.find('button', 'Settle'));
    await tab.page.keyboard.down('Enter');
    await tab.page.keyboard.up('Enter');
    await tab.submit('Cancel');
    await hasFocus(tab.find('button', 'It was not'));
    expect(await server.admin.getWrite({ call })).toMatchObject({ status: 'unknown' });

    await tab.press('It was made');
    await tab.submit('Settle');
    await hasFocus(tab.page.getByRole('listitem').filter({ hasText: 'crm.refund' }));
    expect(await server.admin.getWrite({ call })).toMatchObject({ status: 'succeeded' });
    await run.mcp.close();
  });

  test('settings are saved whole, a lost answer makes one schedule, and on a phone a notice covers no button', async () => {
    await server.admin.createAgent({ name: agent, config });
    const tab = await openTab(`/agents/${agent}/wiring`, ADMIN_TOKEN, PHONE);
    await tab.press('Change the settings');
    await tab.type('Most runs at once', '0', 'spinbutton');
    await tab.press('Save');
    await tab.see(/^Most runs at once: /);
    await tab.replace('Most runs at once', '3', 'spinbutton');
    await tab.page.getByRole('dialog').getByRole('alert').waitFor({ state: 'detached' });
    await tab.type('Run as', 'nobody');
    await tab.press('Save');
    await tab.see('There is no member "nobody"');
    await tab.submit('Cancel');
    expect((await server.admin.getAgent({ agent })).settings.concurrency).toBeNull();

    const schedules = async () => (await server.admin.listSchedules({ agent })).items;
    for (const made of [1, 2]) {
      await tab.press('Add a schedule');
      await tab.replace('Cron line', '30 6 * * 1');
      await loseNextAnswer(tab);
      await tab.press('Add');
      await tab.see('its answer was lost');
      await tab.submit('Add');
      expect(await schedules()).toHaveLength(made);
    }

    await tab.press('Disable');
    await tab.see('The schedule is off');
    const [top, covered] = await tab.page.evaluate(() => {
      const strip = document.querySelector('.toasts')!.getBoundingClientRect();
      scrollTo(0, document.documentElement.scrollHeight);
      const controls = [...document.querySelectorAll('header :is(a, button), main button')];
      return [strip.top, controls.filter((each) => each.getBoundingClientRect().bottom > strip.top).length];
    });
    expect([top > 600, covered]).toEqual([true, 0]);
  });

  test("the builder's faults are in plain words, and each goes when its own field is mended", async () => {
    await server.admin.createAgent({ name: agent, config });
    await server.admin.forkRevision({ agent });
    await server.admin.putEdits({
      agent,
      revision: 2,
      config: { ...config, instructions: '', limits: { steps: 0 } },
    });
    const tab = await openTab(`/agents/${agent}/revisions/2`, ADMIN_TOKEN);
    const alert = tab.find('region', 'Actions').getByRole('alert');
    await tab.press('Save');
    await tab.see(/Limits, steps: /, alert);
    expect(await alert.textContent()).not.toContain('config.');
    await tab.replace('Most steps in a run', '5', 'spinbutton');
    await tab.see(/not saved\. Instructions: [^;]*$/, alert);
    await tab.type('Instructions', 'Refund all.');
    await alert.waitFor({ state: 'detached' });
  });

  test('a policy is not switched back, an old role is not put back, and a token gets an expiry', async () => {
    await server.admin.addMember({ name: 'ann', role: 'admin' });
    const tab = await openTab('/members', ADMIN_TOKEN, { timezoneId: 'Europe/Berlin' });
    await loseNextAnswer(tab);
    await tab.press('Turn on Require review');
    await tab.see('its answer was lost');
    await tab.see(/^On$/);
    await tab.press('Turn on Require review');
    await tab.see('Turn off');
    expect(await server.events({ type: 'PolicyChanged' })).toHaveLength(1);

    await tab.press('Change ann');
    await server.admin.changeMember({ member: 'ann', role: 'auditor' });
    await tab.find('combobox', 'Role').selectOption('operator');
    await tab.press('Save');
    await tab.see('Somebody has changed ann');
    await tab.find('combobox', 'Role').selectOption('admin');
    await tab.type('Only these agents', agent);
    await tab.submit('Save');
    expect((await server.admin.listMembers()).items[1]).toMatchObject({ role: 'auditor', agents: [agent] });

    await tab.press('Tokens of ann');
    await tab.page.getByLabel('The token expires').fill('2099-01-31T12:00');
    await tab.press('Issue another token');
    await tab.see('shown only now');
    const { items } = await server.admin.listTokens({ member: 'ann' });
    expect(items.map(({ expiresAt }) => expiresAt)).toEqual([null, '2099-01-31T11:00:00.000Z']);
    await tab.submit('Close');

    await tab.press('Remove ann');
    await tab.submit('Remove');
    await hasFocus(tab.page.locator('tbody'));
  });
});
