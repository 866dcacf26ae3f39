import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { runCli } from '../support/cli.js';
import { ManualClock } from '../support/manual-clock.js';
import { ADMIN_TOKEN, TestServer } from '../support/server.js';
import { until } from '../support/until.js';
import { exportedEvents, FIXTURES, typesMissingFrom } from './fixtures.js';

const RELEASES = readdirSync(FIXTURES);

test('the fixtures hold every type of event. If this fails, add a step to history.ts and `npm run fixture`', () => {
  expect(typesMissingFrom(RELEASES.flatMap(exportedEvents))).toEqual([]);
});

describe.each(RELEASES)('what %s wrote', (release) => {
  const exported = join(FIXTURES, release, 'export');
  const events = exportedEvents(release);
  const entriesOf = (...types: string[]) => events.map(({ entry }) => entry).filter(({ type }) => types.includes(type));
  const scratch = mkdtempSync(join(tmpdir(), 'revline-test-'));
  const data = join(scratch, 'data');
  const server = new TestServer({ data, clock: new ManualClock(events.at(-1)!.entry.time) });
  const { admin } = server;

  beforeAll(async () => {
    cpSync(join(FIXTURES, release, 'data'), data, { recursive: true });
    await server.start();
  });
  afterAll(async () => {
    await server.stop();
    rmSync(scratch, { recursive: true, force: true });
  });

  async function verify(folder: string, ...more: string[]) {
    const key = readFileSync(join(exported, 'verifier-key'), 'utf8');
    return JSON.parse((await runCli(['verify', folder, '--key', key, '--json', ...more])).stdout);
  }

  test('its export verifies', async () => {
    expect(await verify(exported)).toMatchObject({ verified: true, events: events.length });
  });

  test('its log is read whole, and every view is built from it', async () => {
    expect(await server.events({ before: events.length })).toEqual(events);
    await until(async () => expect((await fetch(`${server.url}/readyz`)).status).toBe(200));
  });

  test('its revisions, runs and proposals are as the export says', async () => {
    const asOf = events.length - 1;
    for (const { data, position } of entriesOf('RevisionActivated', 'RevisionRolledBack')) {
      const active = await admin.getActiveRevision({ agent: data.agent, asOf: position });
      expect(active).toMatchObject({ number: data.revision, hash: data.hash, config: expect.any(Object) });
    }
    for (const { data } of entriesOf('RunFinished'))
      expect(await admin.getRun({ run: data.run, asOf })).toMatchObject({ status: data.outcome });
    for (const { data } of entriesOf('ProposalOpened'))
      expect(await admin.getProposal({ proposal: data.proposal, asOf })).toMatchObject({ agent: data.agent });
  });

  test('its recall lists agree with their totals, and find each write by its tool', async () => {
    for (const { data } of entriesOf('RevisionActivated')) {
      const revision = { agent: data.agent, revision: data.revision };
      const { items, totals } = await admin.getRecall(revision);
      expect([items.length, items.filter(({ unread }) => unread).length]).toEqual([totals.runs, totals.unread]);
      for (const item of items)
        for (const { tool } of item.writes)
          if (tool) expect((await admin.getRecall({ ...revision, tool })).items).toContainEqual(item);
    }
  });

  test('its configurations hash as they did', async () => {
    for (const { name: agent } of (await admin.listAgents()).items) {
      const { config, hash } = await admin.getActiveRevision({ agent });
      // The fixture's last start took the connector away, and with it the tools that a save would look for.
      if (!config!.tools) expect(await admin.forkRevision({ agent, config })).toMatchObject({ hash });
    }
  });

  test('its log goes on, under the same key', async () => {
    await admin.createAgent({ name: 'newcomer', config: { instructions: 'Work.' } });
    const out = join(scratch, 'export');
    await runCli(['export', '--out', out], { env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });
    const since = join(exported, 'checkpoint');
    expect(await verify(out, '--since', since)).toMatchObject({ verified: true, since: events.length });
  });
});
