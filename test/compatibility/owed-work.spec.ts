// Each test cuts the log of 0.1.0 short where work was owed, as a crash would have, and then upgrades.
import { cpSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { ManualClock } from '../support/manual-clock.js';
import { until } from '../support/until.js';
import { exportedEvents, FIXTURES } from './fixtures.js';
import { MINUTE, Stage } from './stage.js';

const entries = exportedEvents('0.1.0').map(({ entry }) => entry);
let stage: Stage;
let data: string;
let clock: ManualClock;

afterEach(async () => {
  await stage.close();
  rmSync(data, { recursive: true, force: true });
});

/** Returns the entry, whose command is then the last in the log. */
async function upgradeAfter(type: string) {
  const entry = entries.find((each) => each.type === type)!;
  const last = entries.findLast(({ command }) => command === entry.command)!;
  data = mkdtempSync(join(tmpdir(), 'revline-test-'));
  cpSync(join(FIXTURES, '0.1.0/data'), data, { recursive: true });
  const log = new Database(join(data, 'logs/default.sqlite'));
  log.prepare('DELETE FROM entries WHERE position > ?').run(last.position);
  log.close();
  clock = new ManualClock(last.time);
  stage = new Stage({ data, clock });
  await stage.open();
  return entry;
}

async function expectSoon(type: string, after: number, data: object) {
  await until(async () => {
    await clock.advance(MINUTE / 6);
    expect((await stage.server.events({ type: type as never, after }))[0]?.entry.data).toMatchObject(data);
  });
}

test.each(['AlertRaised', 'AlertAttemptFailed'])('an alert is sent after %s', async (type) => {
  const { position, data } = await upgradeAfter(type);
  await expectSoon('AlertSent', position, { alert: data.alert });
  const { items } = await stage.server.admin.listAlerts({ agent: data.agent as string });
  expect(items.find(({ id }) => id === data.alert)).toMatchObject({ attempts: type === 'AlertRaised' ? 1 : 2 });
});

test('a run whose judge was being asked gets its verdict', async () => {
  const { position, data } = await upgradeAfter('JudgingStarted');
  const [{ id: criterion }] = (await stage.server.admin.getRunEvaluation({ run: data.run as string })).criteria;
  stage.provider.script({ object: { verdicts: [{ criterion, reason: 'It was.', passed: true }] } });
  await expectSoon('RunEvaluated', position, { run: data.run, source: 'model' });
});

test('criteria that were being derived are saved', async () => {
  const { position, data } = await upgradeAfter('CriteriaDerivationStarted');
  stage.provider.script({ object: { criteria: [{ text: 'Names the period', severity: 'low' }] } });
  await expectSoon('CriteriaDerived', position, { agent: data.agent, revision: data.revision });
});

test('a round that was under way is taken up in a second run', async () => {
  const { position, data } = await upgradeAfter('ProposalRoundClaimed');
  stage.provider.script({ toolCalls: [{ name: 'diagnose', input: { diagnosis: 'The input was long.' } }] });
  await expectSoon('ProposalRoundEnded', position, { proposal: data.proposal, outcome: 'diagnosis' });
  const { rounds } = await stage.server.admin.getProposal({ proposal: data.proposal as string });
  expect(rounds[0].runs).toEqual([data.run, expect.any(String)]);
});
