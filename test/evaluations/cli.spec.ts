import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { Served } from '../support/cli.js';
import { agent, CITES, eventually, JudgedAgent, times } from '../support/judged-agent.js';
import { ModelServer } from '../support/model-server.js';
import { onTerminal } from '../support/terminal.js';

const served = new Served();
const support = new JudgedAgent(() => served.client);
let provider: ModelServer;
let bad: string[];

beforeAll(async () => {
  provider = await ModelServer.start();
  const models = { local: { api: 'openai-compatible', baseUrl: provider.baseUrl } };
  await served.start(['--config', served.write('operator.json', JSON.stringify({ models }))]);
  await support.create([CITES]);
  await support.judgedRuns(12);
  await support.change([CITES]);
  bad = await support.judgedRuns(10, CITES);
  await support.api.forkRevision({ agent });
});
afterAll(() => Promise.all([served.remove(), provider.close()]));

const claim = async () => (await eventually(() => support.api.claimRun(), Boolean))!;

test('evals shows rates with intervals and trends, by revision, by agent and by criterion', async () => {
  const [revisions, agents, criteria] = await Promise.all(
    ['evals support', 'evals', 'evals support 2'].map((line) => served.ok(line)),
  );
  expect(revisions).toMatch(/^1 .* 0\/12 0% \(0%–24\.2%\) +▁[▁·]* .*\n2 .* 10\/10 100% \(72\.2%–100%\) +█/m);
  expect(agents).toMatch(/^support +2 /m);
  expect(criteria).toMatch(/medium +10\/10 .* Cites the order/);
  expect(await served.json('evals support --until 2001-01-01')).toMatchObject([{ runs: 0 }, { runs: 0 }]);
});

test('runs lists by verdict, and a short id names a run', async () => {
  const [issues, unjudged, shown] = await Promise.all(
    ['runs --issues medium --evaluated true', 'runs --evaluated=false', `verdicts ${bad[0].slice(-8)}`].map((line) =>
      served.json(line),
    ),
  );
  expect(issues.map(({ id }) => id).sort()).toEqual(bad.toSorted());
  expect([unjudged, shown.run]).toEqual([[], bad[0]]);
});

test('compare exits 1 only when the candidate is worse', async () => {
  expect(await served.run('compare support')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('2 against 1: worse'),
  });
  expect(await served.json('compare support 2 1')).toMatchObject({ verdict: 'better' });
  expect(await served.json('compare support --until 2001-01-01')).toMatchObject({ verdict: 'insufficient-data' });
});

test('try runs past inputs on both sides under a progress bar, and reports what was fixed', async () => {
  const terminal = onTerminal('try support --last 1', served.options());
  await terminal.shows('0/2 runs');
  await support.judge(await support.finish(await claim()), CITES);
  await support.judge(await support.finish(await claim()));
  const { code, screen } = await terminal.ended;
  expect(screen).toMatch(/fixed .* now meets "Cites the order"\n[^]*passed: 1 fixed/);
  expect(code).toBe(0);
});

test('verdicts gives and shows them', async () => {
  const [{ id }] = (await support.figures(2)).criteria;
  expect(await served.ok(`verdicts ${bad[1]} --pass ${id} -m Checked`)).toMatch(
    /met +Cites the order.*\n +By admin\. Checked/,
  );
  expect(await served.ok(`verdicts ${await support.run()}`)).toContain('waits for an outside evaluator');
});

test('activate --guard arms one, says what it lacks, and never pretends to', async () => {
  expect(await served.run('activate support 2 --guard')).toMatchObject({ code: 1 });
  expect(await served.ok('activate support 3 --guard-runs 50')).toMatch(
    /The guard watches revision 3 against revision 2[^]*baseline of 10/,
  );
  expect(await served.ok('guard support')).toMatch(/issues +9\/10 +0\/0/);
  expect(await served.json('guard support --disarm')).toMatchObject({ status: 'disarmed', runs: 50 });
});

test('derive-criteria shows what the model wrote, or why it did not', async () => {
  await support.api.forkRevision({ agent, config: { instructions: 'Be brief.' } });
  provider.script({ status: 401 }, { object: { criteria: [{ text: 'Is brief', severity: 'low' }] } });
  const command = 'derive-criteria support --model local:qwen3';
  expect(await served.run(command)).toMatchObject({ code: 1, stderr: expect.stringContaining('refuses the key') });
  expect(await served.ok(command)).toMatch(/version 3 of draft 4[^]*low +Is brief/);
});

test('try leaves out a run whose input was erased, and exits 1 while the trial is incomplete', async () => {
  await support.run();
  const run = await support.finish(await support.api.requestRun({ agent, claim: true, input: 'A secret' }));
  await support.api.eraseContent({ run, reason: 'A secret' });
  expect(await served.run('try support 4 --last 2 --timeout 0')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('incomplete: 1 pending'),
    stderr: expect.stringContaining('Left out 1 run whose input was erased'),
  });
});

test('verdicts takes no reason without a verdict', async () => {
  expect((await served.run(`verdicts ${bad[0]} -m Wrong`)).code).toBe(2);
});

test('score gives one, which a run and its revision show beside their cost', async () => {
  const { id: run, lease, revision } = await support.start();
  const usage = { model: 'gpt-4o', inputTokens: 12_000, outputTokens: 300 };
  await support.api.finishRun({ run, lease, outcome: 'completed', usage });
  await served.ok(`score ${run.slice(-8)} mood -1.5 -m Grumpy`);
  const [shown, listed, compared] = await Promise.all(
    [`runs show ${run}`, 'evals support', `compare support 2 ${revision}`].map((line) => served.ok(line)),
  );
  expect(shown).toMatch(/12,000 in, 300 out\nCost +\$0\.033[^]*mood: -1\.5 by admin +Grumpy/);
  expect(listed).toMatch(/\$0\.033.* mood -1\.5/);
  expect(compared).toMatch(/mean cost +- +\$0\.033[^]*score mood +- +-1\.5, 1 run/);
});

test('evals draws the trends of its last 100 rows, and says so', async () => {
  const config = { instructions: 'Help.', criteria: [CITES] };
  await times(101, async (index) => {
    const { name } = await support.api.createAgent({ name: `crowd-${index}`, config });
    await support.judge(await support.finish(await support.start({ agent: name })));
  });
  const shown = await served.ok('evals');
  expect([shown.match(/^crowd-/gm)!.length, shown.match(/^.*[▁█].*$/gm)!.length]).toEqual([101, 100]);
  expect(shown).toContain('Only the last 100 trends are drawn.');
});
