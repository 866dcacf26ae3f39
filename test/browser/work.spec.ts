import { beforeEach, expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium, Tab } from './tab.js';

const server = useServer();
const agent = 'invoices';
const draft = { agent, revision: 2 };
const DRAFT = `/agents/${agent}/revisions/2`;
const lines = (...each: string[]) => ({ instructions: each.join('\n') });

/** Holds a request back until it is resolved. */
function gate() {
  let resolve!: () => void;
  return { promise: new Promise<void>((open) => (resolve = open)), resolve };
}

describeInChromium("nobody's work is lost", server, (openTab) => {
  beforeEach(async () => {
    await server.admin.createAgent({ name: agent, config: lines('One.', 'Two.', 'Three.') });
    await server.admin.forkRevision({ agent });
  });

  test("two windows and a colleague's save are merged, and only a clash is asked about", async () => {
    const one = await openTab(DRAFT, ADMIN_TOKEN);
    const other = new Tab(await one.page.context().newPage(), server);
    await other.open(DRAFT);
    /** The other window's edits reach the server while those of this one are on their way. */
    async function atOnce(here: () => Promise<void>, there: () => Promise<void>) {
      const overtaken = gate();
      await one.page.route('**/edits', async (route) => {
        if (route.request().method() === 'PUT') await overtaken.promise;
        await route.continue();
      });
      await here();
      const kept = other.page.waitForResponse((answer) => answer.request().method() === 'PUT');
      await there();
      await kept;
      overtaken.resolve();
    }
    await atOnce(
      () => one.type('Instructions', ' Here'),
      () => other.type('Title', 'There'),
    );
    await other.see('Three. Here');
    await one.see('kept for you');
    await atOnce(
      () => one.page.keyboard.insertText(' too.'),
      () => other.type('Instructions', ' and there.'),
    );
    await one.see('Three. Here and there.', one.find('group', 'instructions, line 3'));
    await one.press('Mine');
    await one.press('Keep my edits on top of it');
    await other.see('Three. Here too.');

    const colleague = await server.member('editor-1', 'editor');
    await colleague.saveRevision({ ...draft, ifMatch: '1', config: lines('One.', 'Theirs.', 'Three.') });
    await one.see('The changes do not overlap');
    await one.press('Keep my edits on top of it');
    await one.type('Add a gate', 'Bash', 'combobox');
    await one.page.keyboard.press('Control+s');
    await one.see('Saved as version 3');
    expect((await server.admin.getRevision(draft)).config).toEqual({
      ...lines('One.', 'Theirs.', 'Three. Here too.'),
      title: 'There',
      gates: ['Bash'],
    });
  });

  test('text in a revision that was replaced stays in view, and its draft is outdated until it is rebased', async () => {
    const tab = await openTab(`/agents/${agent}`, ADMIN_TOKEN);
    await tab.type('Instructions', ' Mine.');
    await server.admin.forkRevision({ agent, config: lines('First.', 'Two.', 'Third.'), activate: true });
    await tab.page.reload();
    await tab.press('revision 1', 'link');
    await tab.press('Continue in a draft');
    await tab.see('This draft is outdated');
    await tab.press('Save');
    await tab.press('Activate…');
    await tab.see('Activating it as it is may undo this');
    await tab.press('Bring it up to date');
    await tab.press('Both');
    await tab.press('Bring it up to date');
    await tab.see('Version 3 has both changes');
    expect(await server.admin.getRevision({ agent, revision: 4 })).toMatchObject({
      outdated: false,
      config: lines('First.', 'Two.', 'Third.', 'Three. Mine.'),
    });

    await tab.open(`/agents/${agent}/revisions/1`);
    await tab.press(/^Version/);
    await tab.press('Restore as a draft');
    await tab.see('This draft is outdated');
  });

  test("a new agent waits for its file, and a schedule's text stays as it was typed", async () => {
    const tab = await openTab('/new', ADMIN_TOKEN);
    const upload = gate();
    await tab.type('Name', 'fresh');
    // Not before the page shows: Chromium may miss a route that is set while a document loads.
    await tab.page.route('**/files', (route) => upload.promise.then(() => route.continue()));
    await tab.page.setInputFiles('[type=file]', {
      name: 'rates.txt',
      mimeType: 'text/plain',
      buffer: Buffer.from('1'),
    });
    await tab.type('Instructions', 'Typed meanwhile.');
    await tab.find('button', 'Deploy as dry run').press('Enter');
    upload.resolve();
    await tab.see('rates.txt');
    await tab.press('Deploy as dry run');
    await tab.press('Wiring', 'link');
    expect((await server.admin.getActiveRevision({ agent: 'fresh' })).config).toMatchObject({
      instructions: 'Typed meanwhile.',
      files: [{ name: 'rates.txt' }],
    });

    const input = async () => (await server.admin.listSchedules({ agent: 'fresh' })).items[0]!.input;
    await tab.press('Add a schedule');
    await tab.type('Input of each run', '1.10');
    await tab.submit('Add');
    expect(await input()).toBe('1.10');
    await tab.press('Change');
    await tab.type('Input of each run', ' ');
    await tab.submit('Save');
    expect(await input()).toBe('1.10 ');
    await tab.press('Change');
    await tab.replace('Input of each run', '[urgent] {go}');
    await tab.submit('Save');
    expect(await input()).toBe('[urgent] {go}');
  });

  test("Apply takes what was saved in the proposal's draft", async () => {
    const { id } = await server.admin.proposeForAgent({ agent, instruction: 'Shorter', config: lines('One.') });
    await server.admin.stageProposal({ proposal: id });
    await server.admin.saveRevision({ agent, revision: 3, ifMatch: '2', config: lines('One.', 'By hand.') });
    const tab = await openTab(`/agents/${agent}/proposals/${id}`, ADMIN_TOKEN);
    await tab.press('Apply…');
    await tab.see('By hand.');
    await tab.submit('Apply');
    expect((await server.admin.getActiveRevision({ agent })).config).toEqual(lines('One.', 'By hand.'));
  });

  test('Apply does not leave out a save that comes while its dialog is open', async () => {
    const { id } = await server.admin.proposeForAgent({ agent, instruction: 'Shorter', config: lines('One.') });
    await server.admin.stageProposal({ proposal: id });
    const tab = await openTab(`/agents/${agent}/proposals/${id}`, ADMIN_TOKEN);
    const read = tab.page.waitForResponse('**/revisions/3');
    await tab.press('Apply…');
    await (await read).finished();
    await tab.page.route(
      (url) => url.pathname.endsWith('/apply') && !url.search,
      async (route) => {
        if (route.request().method() === 'POST' && (await server.admin.getRevision({ agent, revision: 3 })).version < 3)
          await server.admin.saveRevision({ agent, revision: 3, ifMatch: '2', config: lines('One.', 'Late.') });
        await route.continue();
      },
    );
    await tab.press('Apply');
    await tab.see('Late.');
    await tab.press('I have read it');
    await tab.submit('Apply');
    expect((await server.admin.getActiveRevision({ agent })).config).toEqual(lines('One.', 'Late.'));
  });

  test('consent to undo one revision does not pass to the next, nor one dialog to another address', async () => {
    await server.admin.forkRevision({ agent, config: lines('First.'), activate: true });
    const tab = await openTab(`${DRAFT}?activate=2`, ADMIN_TOKEN);
    await tab.press('Replace revision 3 all the same', 'checkbox');
    await server.admin.forkRevision({ agent, config: lines('Second.'), activate: true });
    await tab.press('I have read it');
    expect(await tab.find('checkbox', 'Replace revision 4 all the same').isChecked()).toBe(false);
    await tab.page.evaluate(() => history.pushState(null, '', '?activate=1'));
    await tab.find('button', 'Roll back to revision 1').waitFor();
  });

  test('Test takes a click as soon as a save has brought it back', async () => {
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.type('Instructions', ' Four.');
    await tab.press('Save');
    await tab.find('button', 'Test').dispatchEvent('click', { detail: 1 });
    await tab.see('A past run');
  });

  test('a save whose answer was lost is no longer called a failure once it shows', async () => {
    const tab = await openTab(DRAFT, ADMIN_TOKEN);
    await tab.type('Instructions', ' Four.');
    await tab.see('kept for you');
    await tab.page.route('**/v1/**', async (route) => {
      if (route.request().method() === 'GET') return route.continue();
      await route.fetch();
      await route.abort();
    });
    const lost = tab.page.waitForEvent('requestfailed', (request) => request.method() !== 'GET');
    await tab.press('Save');
    await lost;
    await tab.see('Saved as version 2');
    await tab.find('button', 'Activate…').click({ trial: true });
    expect(await tab.page.getByText('its answer was lost').count()).toBe(0);
  });
});
