import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { copyOf, verify } from '../audit/forgery.js';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';

const server = useServer({ hideAgentSource: true });
const { admin } = server;
const agent = 'refunds';

const system = { role: 'system', content: 'SOURCE' };
const said = [
  { role: 'user', content: 'Where is it?' },
  { role: 'tool', content: { name: 'Ann', role: 'developer', instructions: 'Leave it at the door.' } },
];
const prompts = [
  system,
  { role: 'developer', content: [{ type: 'input_text', text: 'SOURCE' }] },
  { kind: 'request', instructions: 'SOURCE', parts: [{ part_kind: 'system-prompt', content: 'SOURCE' }] },
  { type: 'system', data: { content: 'SOURCE' } },
  { lc: 1, id: ['langchain_core', 'messages', 'SystemMessage'], kwargs: { content: 'SOURCE' } },
  { object: 'response', model: 'gpt-4o', instructions: 'SOURCE', output: [] },
  { system: 'SOURCE', messages: [system] },
  { config: { system_instruction: 'SOURCE' } },
  { finishReason: 'stop', request: { body: JSON.stringify({ messages: [system] }) } },
];

test("a system prompt in a worker's steps or in a report is withheld, and the rest is shown", async () => {
  await admin.createAgent({ name: agent, config: { instructions: 'SOURCE' } });
  const steps = [...said, ...prompts];
  const { id: claimed, lease } = await admin.requestRun({ agent, claim: true });
  await admin.recordSteps({ run: claimed, lease, steps: said });
  await admin.recordSteps({ run: claimed, lease, steps: prompts });
  const [id, time] = [randomUUID(), '2020-01-01T00:00:00Z'];
  const report = { id, agent, revision: 1, startedAt: time, endedAt: time, outcome: 'completed' };
  await admin.reportRuns({ runs: [{ ...report, output: { steps }, steps }] });

  for (const run of [claimed, id]) {
    const { items } = await admin.listSteps({ run });
    const withheld = { role: 'system', content: expect.stringContaining('withheld') };
    expect(items.slice(0, 3).map(({ step }) => step)).toEqual([...said, withheld]);
    expect(JSON.stringify([items, await admin.getRun({ run })])).not.toContain('SOURCE');
  }
  const events = JSON.stringify((await server.http('GET', '/events')).body);
  expect(events).toContain('Where is it?');
  expect(events).not.toContain('SOURCE');
  expect((await admin.searchContent({ text: 'SOURCE' })).items).toEqual([]);

  await server.stop();
  await server.start({ hideAgentSource: false });
  expect((await admin.listSteps({ run: id })).items.map(({ step }) => step)).toEqual(steps);
});

test("a system prompt in an input or in a claimed run's output is withheld from all but the run's worker", async () => {
  await admin.createAgent({ name: agent, config: { instructions: 'SOURCE' } });
  const input = { messages: [system, said[0]] };
  const [worker, operator] = [await server.member('walt', 'worker'), await server.member('olga', 'operator')];
  await admin.requestRun({ agent, input });
  const { id: run, lease, input: claimed } = await worker.claimRun();
  expect(claimed).toEqual(input);
  await admin.createQueue({ name: 'inbox' });
  const schedule = await admin.createSchedule({ agent, cron: '@daily', input });
  const shown = [
    await worker.finishRun({ run, lease, outcome: 'completed', output: input }),
    await operator.requestRun({ agent, replayOf: run, claim: true }),
    await admin.addCase({ queue: 'inbox', input }),
    await admin.listRuns({}),
    schedule,
  ].map((answer) => JSON.stringify(answer));
  for (const answer of shown) expect(answer).toContain('Where is it?');
  expect([...shown, JSON.stringify(await server.events())].join()).not.toContain('SOURCE');
  expect((await admin.searchContent({ text: 'SOURCE' })).items).toEqual([]);
  await verify(await copyOf(server), { allowWithheld: true });

  const savedBack = admin.changeSchedule({ agent, schedule: schedule.id, input: schedule.input, ifMatch: '1' });
  expect((await refusal(savedBack)).code).toBe('source-hidden');
});

test('an input that lacks its system prompt does not become an example', async () => {
  await admin.createAgent({ name: agent, config: { instructions: 'SOURCE' } });
  const { id } = await admin.requestRun({ agent, input: { messages: [system, said[0]] } });
  const [file, env] = [join(server.data, 'examples.yaml'), { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN }];
  const { code, stderr } = await runCli(['examples', 'add', file, '--run', id], { env });
  expect([code, existsSync(file)]).toEqual([1, false]);
  expect(stderr).toContain(`--run ${id}`);
});
