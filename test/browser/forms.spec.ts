import { beforeEach, expect, test } from '@jest/globals';
import { createClient } from '#libs/api/client';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'invoices';
const AGENT = `/agents/${agent}`;

describeInChromium('forms', server, (openTab) => {
  beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay it.' } }));

  test('a schedule is added, changed, switched off and removed', async () => {
    const schedules = async () => (await server.admin.listSchedules({ agent })).items;
    const tab = await openTab(`${AGENT}/wiring`, ADMIN_TOKEN);
    await tab.press('Add a schedule');
    await tab.replace('Cron line', '30 6 * * 1');
    await tab.replace('Time zone', 'Europe/Berlin', 'combobox');
    await tab.type('Input of each run', '{"batch": 5}');
    await tab.press('JSON');
    await tab.submit('Add');
    const added = { cron: '30 6 * * 1', timeZone: 'Europe/Berlin', input: { batch: 5 }, overlap: 'skip' };
    expect(await schedules()).toMatchObject([added]);

    await tab.press('Change');
    await tab.press('Start even while its last run is open', 'checkbox');
    await tab.submit('Save');
    await tab.press('Disable');
    await tab.see('The schedule is off');
    expect(await schedules()).toMatchObject([{ ...added, overlap: 'allow', enabled: false }]);
    await tab.press('Remove this schedule');
    await tab.submit('Remove');
    expect(await schedules()).toEqual([]);
  });

  test("changed settings leave a colleague's change standing", async () => {
    const tab = await openTab(`${AGENT}/wiring`, ADMIN_TOKEN);
    await tab.press('Change the settings');
    await tab.type('Most runs at once', '3', 'spinbutton');
    await server.admin.changeSettings({ agent, recordFixtures: true });
    await tab.type('Run as', 'admin');
    await tab.submit('Save');
    expect(await server.admin.getAgent({ agent })).toMatchObject({
      runAs: 'admin',
      settings: { concurrency: 3, recordFixtures: true },
    });
  });

  test("a webhook's secret is shown when it is made, and when it is rotated", async () => {
    const tab = await openTab(`${AGENT}/wiring`, ADMIN_TOKEN);
    async function secret() {
      const shown = await tab.find('textbox', 'Secret').inputValue();
      await tab.submit('Close');
      return shown;
    }
    await tab.press('Add a trigger');
    await tab.press('Add');
    const first = await secret();
    await tab.press('Rotate the secret');
    await tab.press('Rotate');
    const second = await secret();
    expect([first, second]).toEqual([expect.stringMatching(/^whsec_/), expect.stringMatching(/^whsec_/)]);
    expect(second).not.toBe(first);
  });

  test("a webhook gets its address first, and then its sender's secret", async () => {
    const tab = await openTab(`${AGENT}/wiring`, ADMIN_TOKEN);
    await tab.press('Add a trigger');
    await tab.find('combobox', 'Sender').selectOption('Stripe');
    await tab.press('Add');
    const address = await tab.find('textbox', 'Address').inputValue();
    await tab.submit('Close');
    await tab.press('Set the secret');
    await tab.page.getByLabel("The sender's secret").fill('whsec_from_stripe');
    await tab.submit('Set');
    const { items } = await server.admin.listTriggers({ agent });
    expect(items).toMatchObject([{ scheme: 'stripe', needsSecret: false, path: new URL(address).pathname }]);
  });

  test('a draft gets a file, a skill and extra fields, is restored from its first version, and is abandoned', async () => {
    await server.admin.forkRevision({ agent });
    const tab = await openTab(`${AGENT}/revisions/2`, ADMIN_TOKEN);
    const file = { name: 'rates.txt', mimeType: 'text/plain', buffer: Buffer.from('Rates') };
    await tab.page.getByLabel('Attach a file').setInputFiles(file);
    await tab.see('rates.txt');
    await tab.press('Add a skill');
    await tab.type('Skill', 'tone');
    await tab.type('How to do it', 'Be brief.');
    await tab.type('Fields that are kept and compared, but not acted on', '{"ledger": 9007199254740993}');
    await tab.see('too large to keep exactly');
    await tab.replace('Fields that are kept and compared, but not acted on', '{"ledger": 7}');
    await tab.press('Save');
    await tab.see('Saved as version 2');
    expect((await server.admin.getRevision({ agent, revision: 2 })).config).toMatchObject({
      files: [{ name: 'rates.txt' }],
      skills: [{ name: 'tone', instructions: 'Be brief.' }],
      extra: { ledger: 7 },
    });

    await tab.press('Version 2');
    await tab.page
      .getByRole('listitem')
      .filter({ hasText: 'Version 1' })
      .getByText('Restore as a draft')
      .press('Enter');
    await tab.see('Saved as version 1');
    await tab.press('Abandon');
    await tab.see('can be forked again');
    await tab.submit('Abandon');
    const { abandoned, config } = await server.admin.getRevision({ agent, revision: 3 });
    expect([abandoned, config]).toEqual([true, { instructions: 'Pay it.' }]);
  });

  test('a member is added with a token that works, changed and removed, and policy is switched', async () => {
    const tab = await openTab('/members', ADMIN_TOKEN);
    await tab.press('Add a member');
    await tab.type('Name', 'editor-1');
    await tab.press('Add');
    const member = createClient({ url: server.url, token: await tab.find('textbox', 'Token').inputValue() });
    await tab.submit('Close');
    await tab.press('Change editor-1');
    await tab.type('Only these agents', agent);
    await tab.submit('Save');
    expect(await member.getMe()).toMatchObject({ name: 'editor-1', role: 'editor', agents: [agent] });
    await tab.press('Remove editor-1');
    await tab.submit('Remove');
    await expect(member.getMe()).rejects.toMatchObject({ problem: { status: 401 } });

    await tab.press('Turn on Require review');
    await tab.see('Turn off');
    expect(await server.admin.getPolicy()).toMatchObject({ requireReview: true, requireTool: false });
  });

  test('a run is started without rounding its input, and interrupted', async () => {
    const tab = await openTab(`${AGENT}/runs`, ADMIN_TOKEN);
    await tab.press('Start a run');
    await tab.type('Input', '{"order": 9007199254740993}');
    await tab.press('JSON');
    await tab.press('Start');
    await tab.see('the number at "order" is too large to keep exactly');
    await tab.replace('Input', '9007199254740993');
    await tab.press('Text');
    await tab.submit('Start');
    await tab.press('Interrupt');
    await tab.see('It ends now');
    await tab.submit('Interrupt');
    expect((await server.admin.listRuns()).items).toMatchObject([{ input: '9007199254740993', status: 'interrupted' }]);
  });

  test('a failed run is requested again, and a verdict is given', async () => {
    const criteria = [{ text: 'Says that it paid', check: { kind: 'contains' as const, text: 'Paid' } }];
    await server.admin.forkRevision({ agent, config: { instructions: 'Pay it.', criteria }, activate: true });
    const { id: failed, lease } = await server.admin.requestRun({ agent, input: 'Bill 7', claim: true });
    await server.admin.finishRun({ run: failed, lease: lease!, outcome: 'failed' });
    const tab = await openTab(`/runs/${failed}`, ADMIN_TOKEN);
    await tab.press('Request again');
    await tab.see('gets the same input');
    await tab.submit('Request again');
    const again = (await server.admin.claimRun())!;
    expect(again).toMatchObject({ input: 'Bill 7', replayOf: failed });

    await server.admin.finishRun({ run: again.id, lease: again.lease, outcome: 'completed', output: 'Settled.' });
    await tab.see('Missed, says its check');
    await tab.press('Mark as met');
    await tab.see('Met, says admin');
  });
});
