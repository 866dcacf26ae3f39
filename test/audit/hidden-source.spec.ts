import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { createClient, type ProblemError, send } from '#libs/api/client';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { calls, model, proposes, settled, useModel } from '../proposals/scene.js';
import { connectAssistant } from '../support/assistant.js';
import { runCli, spawnCli } from '../support/cli.js';
import { eventually } from '../support/judged-agent.js';
import { ADMIN_TOKEN, refusal, TestServer } from '../support/server.js';

const MARKER = 'ZEBRAZEBRAZEBRA';
const FILE = Buffer.from(MARKER);
const agent = 'support';
const scripted = useModel();
let server: TestServer;
let planted: Awaited<ReturnType<typeof plant>>;

const leaks = (text: string) => text.includes(MARKER) || text.includes(FILE.toString('base64'));
const revline = (...args: string[]) => runCli(args, { env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });

/** Revision 1 is inactive, 2 is an outdated draft with edits, and 3 is active. Each has the marker all over it. */
async function plant({ admin }: TestServer) {
  const { id: file } = await admin.uploadFile({ content: FILE });
  const source = (number: number) => ({
    title: 'Support',
    tools: ['Read', `Tool${number}`],
    instructions: `${MARKER} ${number}\n\n## Success criteria\n\n- Says ${MARKER}\n`,
    files: [{ name: `${MARKER}${number}`, file }],
    skills: [{ name: `${MARKER}${number}`, instructions: MARKER }],
    extra: { [`${MARKER}${number}`]: MARKER },
  });
  await admin.createAgent({ name: agent, config: source(1) });
  await admin.changeSettings({ agent, assistantAccess: true });
  await admin.forkRevision({ agent, config: source(2) });
  await admin.putEdits({ agent, revision: 2, config: { ...source(4), misspelt: MARKER } });
  const { config } = await admin.forkRevision({ agent, config: source(3), activate: true, guard: true });
  const { id: run, lease } = await admin.requestRun({ agent, input: 'Hello', claim: true });
  await admin.finishRun({ run, lease: lease!, outcome: 'completed', output: 'Hi' });
  const criterion = config!.criteria![0].id!;
  await admin.evaluateRun({ run, verdicts: [{ criterion, passed: false, reason: `It never says ${MARKER}` }] });
  scripted.server.script(proposes({ summary: MARKER, set: { instructions: `${MARKER} again` } }));
  const { id: proposal } = await admin.proposeFromRun({ run, instruction: `Drop ${MARKER}`, model });
  return { file, run, proposal, config: config!, internal: (await settled(admin, proposal)).rounds[0].runs[0] };
}

beforeEach(async () => {
  server = new TestServer({ config: scripted.config });
  await server.create();
  planted = await plant(server);
});
afterEach(() => server.destroy());

const hide = () => server.restart({ hideAgentSource: true });

/** Inputs for a route or a tool, over each revision and run that it can name. */
function inputsFor(required: string[]) {
  const { file, proposal } = planted;
  const fixed = { agent, file, proposal, version: 1, base: 1, candidate: 3, text: MARKER, member: 'admin' };
  const sent = { config: { instructions: 'Other.' }, instruction: 'Other.', name: 'other', ifMatch: '2' };
  const inputs = [1, 2, 3].map((revision) => {
    const all: Record<string, unknown> = {
      ...fixed,
      ...sent,
      revision,
      run: [planted.internal, planted.run][revision % 2],
    };
    return JSON.stringify(Object.fromEntries(required.map((field) => [field, all[field] ?? '1'])));
  });
  return [...new Set(inputs)].map((input) => JSON.parse(input));
}

/** The operations of the OpenAPI document whose answer, or refusal, holds the marker. Reads come first. */
async function leakingRoutes(methods: string[]) {
  const { paths } = await (await fetch(`${server.url}/openapi.json`)).json();
  const found = new Set<string>();
  for (const method of methods) {
    for (const name of Object.values<Record<string, { operationId: string }>>(paths).flatMap(
      (path) => path[method]?.operationId ?? [],
    )) {
      const route = (routes as Record<string, Route>)[name];
      if (route.media === 'text/event-stream') continue;
      const fields = Object.entries({ ...route.params, ...route.query, ...route.body, ...route.raw });
      for (const input of inputsFor(
        fields.flatMap(([field, schema]) => (schema.safeParse(undefined).success ? [] : field)),
      )) {
        const text = await send({ url: server.url, token: ADMIN_TOKEN }, route, input).then(
          (response) => response.text(),
          (error: ProblemError) => JSON.stringify(error.problem),
        );
        expect([name, text.includes('"code":"internal"')]).toEqual([name, false]);
        if (leaks(text)) found.add(name);
      }
    }
  }
  return [...found];
}

test('no route shows the marker to an admin but a claim and the release, though the same walk finds it while source is shown', async () => {
  expect(await leakingRoutes(['get'])).toEqual(
    expect.arrayContaining(['getEdits', 'getBlame', 'listSteps', 'getRunEvaluation', 'getPostmortem', 'downloadFile']),
  );
  await hide();
  expect((await server.admin.searchContent({ text: MARKER })).items).toEqual([]);
  const outdated = await refusal(server.admin.activateRevision({ agent, revision: 2 }));
  expect([outdated.code, leaks(JSON.stringify(outdated))]).toEqual(['draft-outdated', false]);
  await server.admin.requestTestRun({ agent, revision: 3 });
  expect(await leakingRoutes(['get', 'put', 'patch', 'post', 'get', 'delete'])).toEqual(['getRelease', 'claimRun']);
}, 120_000);

test('nor does any MCP tool, the stream or an export, which still verifies', async () => {
  await hide();
  const { tools, text } = await connectAssistant(server.url, ADMIN_TOKEN);
  const readsFirst = (await tools()).sort((a, b) => +b.annotations!.readOnlyHint! - +a.annotations!.readOnlyHint!);
  for (const { name, inputSchema } of readsFirst)
    for (const input of inputsFor(inputSchema.required ?? []))
      expect([name, leaks(await text(name, input))]).toEqual([name, false]);

  const head = await server.head();
  const headers = { authorization: `Bearer ${ADMIN_TOKEN}` };
  const stream = await fetch(`${server.url}/v1/workspaces/default/events/stream?before=${head + 1}`, { headers });
  const streamed = await stream.text();
  expect([streamed.includes(`id: ${head}\n`), leaks(streamed)]).toEqual([true, false]);

  const out = mkdtempSync(join(tmpdir(), 'revline-test-'));
  try {
    await revline('export', '--out', out);
    expect(leaks(readFileSync(join(out, 'events.jsonl'), 'utf8'))).toBe(false);
    const verify = ['verify', out, '--key', (await server.admin.getVerifierKey()).trim()];
    expect(await revline(...verify)).toMatchObject({ code: 1, stderr: expect.stringContaining('--allow-withheld') });
    expect(await revline(...verify, '--allow-withheld')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('Withheld'),
    });
  } finally {
    rmSync(out, { recursive: true });
  }
}, 120_000);

test("a worker's claim has the source and its files for as long as it is held; an editor's or operator's has not", async () => {
  await hide();
  const { file, config } = planted;
  const worker = await server.member('worker-1', 'worker');
  const { id: run, lease, config: claimed } = await worker.requestRun({ agent, claim: true });
  expect(claimed).toEqual(config);
  expect(FILE.equals(await worker.downloadFile({ file, run }))).toBe(true);
  expect((await refusal(server.admin.downloadFile({ file, run }))).code).toBe('source-hidden');
  await worker.finishRun({ run, lease: lease!, outcome: 'failed' });
  expect((await refusal(worker.downloadFile({ file, run }))).code).toBe('source-hidden');

  for (const role of ['editor', 'operator'] as const) {
    const member = await server.member(role, role);
    const claim = await member.requestTestRun({ agent, revision: 3, claim: true });
    expect(leaks(JSON.stringify(claim))).toBe(false);
    expect((await refusal(member.downloadFile({ file, run: claim.id }))).code).toBe('source-hidden');
  }
});

test('capability summaries stay, proposals are refused, and what was read cannot be saved back or pulled', async () => {
  await hide();
  const { admin } = server;
  const preview = await admin.previewActivation({ agent, revision: 2 });
  expect(preview.diff!.map(({ field }) => field)).toContain('instructions');
  expect(preview.description).toContain('1 line added');
  expect(preview.capabilityChanges).toEqual(
    expect.arrayContaining([
      { field: 'tools', item: 'Tool2', change: 'added', effect: 'widening' },
      { field: 'extra', change: 'added', effect: 'widening' },
    ]),
  );
  const read = (await admin.getActiveRevision({ agent })).config!;
  expect(read).toMatchObject({ title: 'Support', tools: ['Read', 'Tool3'] });
  for (const call of [
    () => admin.applyProposal({ proposal: planted.proposal }),
    () => admin.proposeForAgent({ agent, instruction: 'Change it.', model }),
    () => admin.forkRevision({ agent, config: { ...read, title: 'Renamed' } }),
    () => admin.pushAgentFile({ agent, config: { ...read, instructions: 'New, but without the files.' } }),
    () => admin.forkRevision({ agent, config: { ...read, extra: undefined } }),
    () => admin.putEdits({ agent, revision: 2, config: read }),
  ])
    expect((await refusal(call())).code).toBe('source-hidden');
  expect(await revline('pull', agent)).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('hides') });
});

test('a staging copy is compared with production as any revision is, within the reach of the token', async () => {
  await hide();
  const { admin } = server;
  await admin.createStagingCopy({ agent, name: 'copy' });
  await admin.forkRevision({ agent: 'copy', config: { title: 'Support', instructions: 'Other.' }, activate: true });
  const { stdout, stderr } = await revline('deploy', 'copy', '--yes');
  expect(stdout + stderr).toMatch(/instructions\n\[withheld[^]*extra removed/);
  expect(leaks(stdout + stderr)).toBe(false);

  const { token } = await admin.addMember({ name: 'editor-1', role: 'editor', agents: ['copy'] });
  const diff = createClient({ url: server.url, token }).diffRevision({ agent: 'copy', revision: 1, baseAgent: agent });
  expect((await refusal(diff)).code).toBe('not-found');
});

test('`revline worker` gives its model the instructions, skills and files, and its run shows none of them', async () => {
  await hide();
  const { admin } = server;
  const { id: large } = await admin.uploadFile({ content: Buffer.from(`${MARKER} large ${'x'.repeat(70_000)}`) });
  const skills = [{ name: 'tone', instructions: `${MARKER} skill`, files: [{ name: 'all', file: large }] }];
  const config = { model, instructions: `${MARKER} own`, files: [{ name: 'small', file: planted.file }], skills };
  await admin.forkRevision({ agent, config, activate: true });
  scripted.server.script(calls('read_attached_file', { name: 'tone/all' }), { text: 'Done' });
  const { id: run } = await admin.requestRun({ agent });

  const { token } = await admin.addMember({ name: 'worker-1', role: 'worker' });
  const worker = spawnCli(['worker', '--config', scripted.config], {
    env: { REVLINE_URL: server.url, REVLINE_TOKEN: token },
  });
  try {
    await once(worker.stdout, 'data');
    const ended = await eventually(
      () => admin.getRun({ run }),
      ({ finishedAt }) => finishedAt !== null,
    );
    expect(ended).toMatchObject({ status: 'completed', output: 'Done' });
  } finally {
    worker.kill('SIGKILL');
  }
  const sent = JSON.stringify(scripted.server.requests.at(-1)!.body);
  for (const part of [' own', ' skill', '\\n</file>', ' large']) expect(sent).toContain(MARKER + part);
  expect(leaks(JSON.stringify([await admin.listSteps({ run }), await server.events({ run })]))).toBe(false);
}, 60_000);

test("Revline's own checks still read the source", async () => {
  await hide();
  const criteria = [{ text: 'Greets', check: { kind: 'contains' as const, text: 'Hi' } }];
  await server.admin.forkRevision({ agent, config: { instructions: 'Greet.', criteria }, activate: true });
  const { id: run, lease } = await server.admin.requestRun({ agent, claim: true });
  await server.admin.finishRun({ run, lease: lease!, outcome: 'completed', output: 'Hi' });
  const evaluation = await eventually(
    () => server.admin.getRunEvaluation({ run }),
    ({ status }) => status === 'evaluated',
  );
  expect(evaluation.hasIssues).toBe(false);
});
