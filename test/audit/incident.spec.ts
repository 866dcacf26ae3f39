import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { agent, done, tryWith, withDraft } from '../trials/scene.js';

const server = useServer();
const crm = useCrm();
const MINUTE = 60_000;
const ago = (milliseconds = 0) => new Date(server.clock.now() - milliseconds).toISOString();

function report(revision: number, outcome: 'completed' | 'failed', user: string, at = ago()) {
  return server.admin.reportRuns({
    runs: [{ id: randomUUID(), agent, revision, outcome, user, startedAt: at, endedAt: at }],
  });
}

test('it leads with the answer, finds its own window, and names what else changed', async () => {
  const { admin, clock } = server;
  await withDraft(admin, {}, { tools: ['Bash'] });
  await tryWith(admin, done);
  clock.skip(300 * MINUTE);
  await report(1, 'completed', 'ann');
  const ops = await server.member('ops-1', 'operator');
  await ops.approveRevision({ agent, revision: 2, hash: (await ops.getRevision({ agent, revision: 2 })).hash });
  const released = ago();
  await ops.activateRevision({ agent, revision: 2, name: 'Generous', description: '<script>alert(1)</script>' });
  clock.skip(10 * MINUTE);
  await report(2, 'failed', 'ann');
  await report(2, 'failed', 'bob', ago(7 * MINUTE));
  await report(2, 'completed', 'bob');
  await admin.pauseAgent({ agent });
  await admin.rollBack({ agent, reason: 'It refunds twice' });
  clock.skip(600 * MINUTE);
  await admin.forkRevision({ agent, config: { instructions: 'Later.' }, activate: true });

  const {
    summary,
    since,
    until: end,
    changes,
    rates,
    otherChanges,
  } = await admin.getPostmortem({ agent, revision: 2 });
  expect(summary.map((text) => text.replace(/\d{4}-\S+Z/g, 'TIME').replace(/[\da-f]{8}/, 'RUN'))).toEqual([
    'Revision 2, “Generous”, changed the instructions and tools of revision 1. It added Bash. ' +
      'It was saved by admin and approved by ops-1, and ops-1 activated it at TIME, saying “<script>alert(1)</script>”. ' +
      'Its trial passed (2 examples against revision 1, started by admin and executed by admin). 2 unchanged.',
    'The first bad run, RUN, started at TIME, 3 minutes after the release, and failed. ' +
      'Of its dry runs, 2 of 3 failed. On revision 1, 0 of 1 failed. It was rolled back at TIME, ' +
      '10 minutes after the release and 7 minutes after the first bad run, by admin, saying “It refunds twice”.',
    'Revision 2 had 3 runs for 2 users, and made 0 real writes through the gateway.',
    "The window also holds a change to the agent's wiring.",
  ]);
  expect([since, end].map((time) => (Date.parse(time) - Date.parse(released)) / MINUTE)).toEqual([-60, 70]);
  expect(changes.map(({ revision }) => revision)).toEqual([2, 1]);
  expect(rates.points.filter(({ revision }) => revision === 2)).toMatchObject([{ failed: 1 }, { runs: 2, failed: 1 }]);
  expect(otherChanges).toMatchObject([{ kind: 'wiring', actor: 'admin', text: 'Paused the agent' }]);
  expect((await admin.getPostmortem({ agent })).incident?.revision).toBe(2);

  const page = await admin.getPostmortemHtml({ agent, revision: 2 });
  expect(page).toMatch(/<h1>Post-mortem: refunds<\/h1>\n<p>Revision 2[^]*<svg [^]*<h2>Changes/);
  expect(page).not.toMatch(/<script|src=|href=|url\(/);
});

test("a stopped rollout is an incident, whose candidate's runs stay out of the control's period", async () => {
  const { admin, clock } = server;
  await withDraft(admin);
  expect((await refusal(admin.getPostmortem({ agent, revision: 2 }))).code).toBe('never-active');
  await admin.startRollout({ agent, revision: 2, phases: [{ percent: 99.99 }], description: 'Carefully' });
  for (let made = 0; made < 2; made++) {
    clock.skip(MINUTE);
    const { id: run, lease } = await admin.requestRun({ agent, claim: true, conversation: randomUUID() });
    await admin.finishRun({ run, lease: lease!, outcome: 'failed' });
  }
  await admin.stopRollout({ agent, reason: 'Enough' });
  const runs = (await admin.listRuns({ revision: 2 })).items.filter(({ startedAt }) => startedAt! >= ago(1));

  const { incident, periods, rollouts } = await admin.getPostmortem({ agent, since: ago(1) });
  expect(incident).toMatchObject({
    release: { kind: 'rollout', previous: 1, reason: 'Carefully' },
    end: { kind: 'rollout-stopped', actor: 'admin', reason: 'Enough' },
  });
  expect(periods).toMatchObject([{ revision: 1, runs: 1 - runs.length }]);
  expect(rollouts).toMatchObject([{ status: 'stopped', candidate: { revision: 2, failed: runs.length } }]);
  expect(await admin.getPostmortemMarkdown({ agent })).toContain('### Revision 2 is rolled out beside 1');
});

test('a scoped token learns that the catalog changed, and no more', async () => {
  await withDraft(server.admin);
  await server.restart({ config: crm.config });
  await until(async () => expect((await server.admin.listTools()).items).not.toEqual([]));
  const scoped = await server.member('auditor-1', 'auditor', [agent]);
  expect((await server.admin.getPostmortem({ agent })).otherChanges).toMatchObject([
    { kind: 'catalog', text: expect.stringContaining('crm') },
  ]);
  expect((await scoped.getPostmortem({ agent })).otherChanges).toMatchObject([{ actor: null, text: 'CatalogChanged' }]);
});
