import { beforeEach, expect, test } from '@jest/globals';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const agent = 'refunds';
const HISTORY = `/agents/${agent}/history`;
const DAY = 86_400_000;

const change = (instructions: string) => server.admin.forkRevision({ agent, config: { instructions }, activate: true });
const lastOf = async (type: 'DraftForked' | 'RevisionActivated') => (await server.events({ type })).at(-1)!.entry;

// One change a day, from 4 January at 09:30 UTC.
beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'One.' } });
  for (const instructions of ['Two.', 'Three.']) {
    server.clock.skip(DAY);
    await change(instructions);
  }
});

test('a moment is the end of the command at a position or a time', async () => {
  const [{ position: forked }, { position, time }] = [await lastOf('DraftForked'), await lastOf('RevisionActivated')];
  const editor = await server.member('editor-1', 'editor');
  for (const asOf of [forked, forked + 1, position])
    expect(await editor.getMoment({ asOf })).toEqual({ position, time });
  expect(await editor.getMoment({ asOf: '2027-01-06T00:00:00Z' })).toMatchObject({ position: forked - 1 });
  expect(await editor.getMoment()).toMatchObject({ position: await server.head() });
  expect((await refusal(editor.getMoment({ asOf: '2020-01-01T00:00:00Z' }))).status).toBe(404);
});

describeInChromium('history', server, (openTab) => {
  test('an address shows everybody the same whole command, and nobody another workspace', async () => {
    const { position } = await lastOf('RevisionActivated');
    await change('Four.');
    const tab = await openTab(HISTORY, ADMIN_TOKEN);
    await tab.reach(tab.find('slider', 'As of event'));
    await tab.page.keyboard.press('ArrowLeft');
    const heading = `As of position ${position}, Jan 6, 09:30:00 UTC`;
    await tab.see(heading);
    await tab.see('Revision 3 was active');
    const address = tab.page.url().slice(server.url.length);

    const { token } = await server.admin.addMember({ name: 'editor-1', role: 'editor' });
    const colleague = await openTab(address, token, { viewport: { width: 390, height: 780 } });
    await colleague.see(heading);
    expect((await colleague.page.getByText(heading).boundingBox())!.height).toBeLessThan(50);
    await colleague.see('Revision 3 was active');
    await colleague.open(address.replace('workspace=default', 'workspace=finance'));
    await colleague.see('This address is of the workspace finance');
  });

  test("a date is typed in the reader's zone, for a moment and for a post-mortem; blame takes any revision", async () => {
    const tab = await openTab(HISTORY, ADMIN_TOKEN, { timezoneId: 'Asia/Tokyo' });
    async function enter(label: string, text: string) {
      await tab.replace(`${label} (Asia/Tokyo)`, text);
      await tab.page.keyboard.press('Enter');
    }
    await tab.see('Jan 6, 18:30:00 GMT+9');
    await enter('Go to a time', '2027-02-30');
    await tab.see('Type a date such as');
    await enter('Go to a time', '2027-01-05 18:29');
    await tab.see('Revision 1 was active');
    await enter('Go to a time', '2027-01-05');
    await tab.see('Revision 2 was active');

    await tab.open(`${HISTORY}/postmortem`);
    await enter('From', '2027-01-05');
    await enter('To', '2027-01-05');
    await tab.page.getByText('Revision 2 → 3').waitFor({ state: 'detached' });
    await tab.see('Revision 1 → 2');
    expect(await tab.page.locator('article').count()).toBe(1);

    await tab.open(`${HISTORY}/blame`);
    await tab.find('combobox', 'Revision').selectOption('2');
    await tab.see('each line of revision 2');
    await tab.see('Two.');
  });
});
