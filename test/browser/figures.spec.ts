import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { agent, CITES, eventually, JudgedAgent, POLITE, SAFE, times } from '../support/judged-agent.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium, type Tab } from './tab.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const short = (id: string) => id.slice(-8);

/** Waits until the table holds just these runs. */
const shows = (tab: Tab, runs: string[]) =>
  eventually(
    () => tab.page.locator('[aria-label=Runs] .row-link').allTextContents(),
    (shown) => shown.toSorted().join() === runs.map(short).sort().join(),
  );

describeInChromium('every figure leads to its runs', server, (openTab) => {
  test('each figure links to just the runs that it counts', async () => {
    await support.create([CITES, POLITE, SAFE]);
    await support.judgedRuns(2, CITES);
    await server.admin.promoteAgent({ agent });
    await support.judgedRuns(1, POLITE);
    await support.judgedRuns(2, SAFE);
    await support.run('failed');
    await support.change([CITES, { ...POLITE, severity: 'critical' }], false);
    await support.judgedRuns(1, CITES);
    const begunBefore = await support.start();
    server.clock.skip(60_000);
    const since = new Date(server.clock.now()).toISOString();
    const uncited = [
      await support.judge(await support.finish(begunBefore), CITES),
      ...(await support.judgedRuns(2, CITES, POLITE)),
    ];
    await Promise.all([support.judgedRuns(3), support.run(), support.run('failed')]);
    await support.judge(
      await support.finish(await support.api.requestTestRun({ agent, revision: 2, claim: true })),
      CITES,
    );
    await support.api.interruptRun({ run: (await support.start()).id });

    const tab = await openTab(`/agents/${agent}/evaluations?since=${since}`, ADMIN_TOKEN);
    for (const part of ['.measure', '.plot', '[aria-label=Criteria]', '[aria-label=Revisions]'])
      await tab.page.locator(`${part} a.figure`).first().waitFor();
    const links = await tab.page
      .locator('a.figure')
      .evaluateAll((all) =>
        all.map((link) => [link.getAttribute('href'), link.getAttribute('title'), link.textContent]),
      );
    expect(links.length).toBeGreaterThan(40);
    for (const [href, title, text] of links) {
      const filters = Object.fromEntries(new URL(href, server.url).searchParams);
      const { length } = (await server.admin.listRuns({ ...filters, agent, group: 'production' })).items;
      expect([href, title]).toEqual([href, `Show ${length} run${length === 1 ? '' : 's'}`]);
      if (/^\d+$/.test(text) && !filters.status) expect(text).toBe(String(length));
    }
    const unlinked = await tab.page
      .locator('td:not(:first-child):not(:has(a)), .measure b:not(:has(a))')
      .allTextContents();
    expect(unlinked.filter((text) => /\d/.test(text))).toEqual([]);

    await tab.page.getByRole('row', { name: CITES.text }).getByRole('link').first().click();
    await tab.see(`Missed “${CITES.text}”`);
    await shows(tab, uncited);
  });

  test('filters stand in the address, Back keeps the place, and a short id opens a run', async () => {
    await support.create([]);
    await server.admin.createAgent({ name: 'other', config: { instructions: 'Other.' } });
    const [other, oldest] = [(await server.admin.requestRun({ agent: 'other' })).id, await support.run()];
    server.clock.skip(60_000);
    const since = new Date(server.clock.now()).toISOString();
    await times(31, () => support.run());

    const tab = await openTab('/runs?revision=7', ADMIN_TOKEN);
    await tab.page.getByRole('option', { name: 'other' }).waitFor({ state: 'attached' });
    await tab.find('button', 'Show more').waitFor();
    await tab.find('combobox', 'Agent').selectOption('other');
    await shows(tab, [other]);
    await tab.find('combobox', 'Agent').selectOption(agent);
    await tab.find('textbox', 'Revision').fill('1');
    await tab.press('Show more');
    await tab.find('link', short(oldest)).click();
    await tab.see(`Run ${short(oldest)} of ${agent}`);
    await tab.page.goBack();
    await tab.page.locator('a:focus', { hasText: short(oldest) }).waitFor();
    expect(new URL(tab.page.url()).search).toBe(`?agent=${agent}&revision=1`);

    await tab.find('textbox', /^To/).fill(new Date(Date.parse(since) - 1000).toISOString());
    await tab.page.keyboard.press('Enter');
    await shows(tab, [oldest]);
    await tab.find('searchbox', 'Open a run by its id').fill(short(other));
    await tab.page.keyboard.press('Enter');
    await tab.see(`Run ${short(other)} of other`);
  });

  test('an unjudged run says why, is judged again, and is replayed on a draft, whose tests show their issues', async () => {
    await support.create([{ ...CITES, judge: 'absent:model' }]);
    const run = await support.run();
    const erased = await support.finish(
      await server.admin.requestRun({ agent, input: 'Private', claim: true }),
      'failed',
    );
    await server.admin.eraseContent({ run: short(erased), reason: 'Asked for' });
    const criteria = [{ ...CITES, check: { kind: 'contains', text: 'order' } }];
    await server.admin.forkRevision({ agent, config: { instructions: 'Cite.', criteria } });

    const tab = await openTab(`/agents/${agent}/evaluations`, ADMIN_TOKEN);
    await tab.find('link', '1 unjudged run').click();
    await tab.see(/The model must be .* It is not tried again by itself/);
    await tab.press('Judge again');
    await tab.see('It is being judged again');
    expect(await server.events({ type: 'JudgingRetried' })).toHaveLength(1);

    await tab.press(short(run), 'link');
    await tab.press('Replay on a draft');
    await tab.page.getByRole('option', { name: /^Draft 2/ }).waitFor({ state: 'attached' });
    await tab.submit('Replay');
    const replay = (await server.admin.claimRun())!;
    expect(replay).toMatchObject({ replayOf: run, revision: 2, writes: 'simulated' });
    await support.finish(replay, 'completed', 'Done.');
    await tab.press('Revision 2, version 2', 'link');
    await tab.see(CITES.text, tab.find('table', 'Test runs'));

    await tab.find('button', 'Test').click();
    await tab.press('Recent runs');
    await tab.submit('Start the test');
    await tab.see('1 test run requested. Left out 1 run whose input was erased.');
  });

  test('an earlier version opens, and its file is text or a download, unless erased or hidden', async () => {
    const markup = '<img src=x onerror=alert(1)>';
    const { id: file } = await server.admin.uploadFile({ content: Buffer.from(markup) });
    await support.create([]);
    await server.admin.forkRevision({
      agent,
      config: { instructions: 'The first wording.', files: [{ name: 'page.html', file }] },
    });
    await server.admin.saveRevision({ agent, revision: 2, ifMatch: '2', config: { instructions: 'The second.' } });

    const tab = await openTab(`/agents/${agent}/revisions/2`, ADMIN_TOKEN);
    await tab.press(/^Version/);
    await tab.press('Open version 2');
    await tab.see('The first wording.');
    await tab.press('page.html');
    await tab.see(markup);
    const [download] = await Promise.all([tab.page.waitForEvent('download'), tab.press('Download')]);
    expect([download.suggestedFilename(), readFileSync(await download.path(), 'utf8')]).toEqual(['page.html', markup]);

    const [{ entry }] = await server.events({ subject: `file/${file}` });
    await server.admin.eraseContent({ positions: [entry.position], reason: 'Asked for' });
    await tab.see(/was erased/, tab.find('dialog', 'page.html'));

    await server.restart({ hideAgentSource: true });
    await tab.open(`/agents/${agent}/revisions/2`);
    await tab.press(/^Version/);
    await tab.press('Open version 2');
    await tab.see("This server hides agents' source.", tab.find('dialog', 'Version 2 of revision 2'));
  });
});
