import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import type { AxeResults } from 'axe-core';
import { Crm } from '../support/crm.js';
import { ADMIN_TOKEN, TestServer } from '../support/server.js';
import { careful, completeRun, setScene } from './scene.js';
import { describeInChromium, type Tab } from './tab.js';

/** A folder in which to leave a picture of every view, to look through by eye. */
const SCREENSHOTS = process.env.REVLINE_TEST_SCREENSHOTS;
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');
const WIDTHS = { desktop: { width: 1280, height: 800 }, phone: { width: 390, height: 780 } };

const crm = new Crm();
const server = new TestServer({ config: crm.config });

async function faultsIn({ page }: Tab, view: string) {
  const faults = [];
  await page.locator('.loading').first().waitFor({ state: 'detached' });
  await page.evaluate(`window.axe || (() => { ${AXE} })(); undefined`);
  for (const [width, size] of Object.entries(WIDTHS)) {
    await page.setViewportSize(size);
    for (const colorScheme of ['light', 'dark'] as const) {
      await page.emulateMedia({ colorScheme });
      const path = SCREENSHOTS && join(SCREENSHOTS, `${view}-${width}-${colorScheme}.png`);
      if (path) await page.screenshot({ path, fullPage: (await page.locator('.dialog').count()) === 0 });
      // Between them, these two have both layouts and both sets of colours.
      if ((width === 'desktop') !== (colorScheme === 'light')) continue;
      const { violations } = await page.evaluate<AxeResults>(
        "axe.run({ resultTypes: ['violations'], preload: false })",
      );
      for (const { id, impact, nodes } of violations)
        if (impact === 'serious' || impact === 'critical') faults.push(`${width}: ${id} at ${nodes[0].html}`);
    }
  }
  if (await page.evaluate('document.documentElement.scrollWidth > innerWidth')) faults.push('It is wider than a phone');
  return faults;
}

async function rollOut(agent = 'order-status') {
  const { criteria } = careful;
  await server.admin.createAgent({ name: agent, config: { instructions: 'Say where the order is.', criteria } });
  await server.admin.forkRevision({ agent, config: { instructions: 'Say it briefly.', criteria } });
  await server.admin.startRollout({ agent, revision: 2 });
  await Promise.all([0, 1, 2, 3].map((index) => completeRun(server.admin, index, index > 0, agent)));
}

describeInChromium('every view, in both themes and at both widths, passes axe', server, (openTab) => {
  let scene: Awaited<ReturnType<typeof setScene>>;
  beforeAll(async () => {
    crm.configure();
    await server.create();
    scene = await setScene(server);
    await rollOut();
  });
  afterAll(async () => {
    await scene.close();
    await server.destroy();
    crm.remove();
  });

  const openAt = (address: string) =>
    openTab(
      address.replace(/\{(\w+)\}/, (_, id: 'badRun') => scene[id]),
      ADMIN_TOKEN,
    );

  test('sign-in', async () => {
    const tab = await openTab('/');
    await tab.see('Sign in to Revline');
    expect(await faultsIn(tab, 'sign-in')).toEqual([]);
  });

  test.each([
    ['agents', '/', 'Trigger off'],
    ['new-agent', '/new', 'Say what the agent does'],
    ['builder', '/agents/refunds/revisions/3', 'You handle refund requests'],
    ['activation', '/agents/refunds/revisions/3?activate=3', 'stays off until'],
    ['rollback', '/agents/refunds/evaluations?activate=1', 'Last known good'],
    ['wiring', '/agents/refunds/wiring', 'Next:'],
    ['evaluations', '/agents/refunds/evaluations', 'Activation, or'],
    ['no-evaluations', '/agents/ticket-triage/evaluations', 'No judged runs'],
    ['rollout', '/agents/order-status/rollout', 'A new phase'],
    ['runs', '/agents/refunds/runs', 'Completed'],
    ['all-runs', '/runs', 'Completed'],
    ['waiting-run', '/runs/{waitingRun}', 'arrived broken'],
    ['judged-run', '/runs/{badRun}', 'Missed, says its check'],
    ['proposals', '/agents/refunds/proposals', 'Short replies drop'],
    ['proposal', '/agents/refunds/proposals/{proposal}', 'Copy for a coding agent'],
    ['assistant', '/agents/refunds?assistant={proposal}', 'Copy for a coding agent'],
    ['approvals', '/approvals', 'exactly this call'],
    ['timeline', '/agents/refunds/history?asOf=60', 'was active'],
    ['blame', '/agents/refunds/history/blame', 'Customers skim'],
    ['postmortem', '/agents/refunds/history/postmortem', 'Customers skim'],
    ['members', '/members', 'Require review'],
    ['missing', '/agents/absent', 'There is no agent'],
  ])('%s', async (view, address, landmark) => {
    const tab = await openAt(address);
    await tab.see(landmark);
    expect(await faultsIn(tab, view)).toEqual([]);
  });

  test.each([
    ['deploy', '/agents/refunds-staging', 'Deploy to refunds', 'and keeps its own schedules'],
    ['promote', '/agents/invoice-checker', 'Promote', 'write for real'],
    ['apply', '/agents/refunds/proposals/{proposal}', 'Apply…', 'Guard this activation'],
    ['schedule', '/agents/refunds/wiring', 'Add a schedule', 'Cron line'],
    ['settings', '/agents/refunds/wiring', 'Change the settings', 'Record fixtures'],
    ['test', '/agents/refunds/revisions/3', 'Test', 'A past run'],
  ])('the %s dialog', async (view, address, button, landmark) => {
    const tab = await openAt(address);
    await tab.press(button);
    await tab.see(landmark);
    expect(await faultsIn(tab, view)).toEqual([]);
  });
});
