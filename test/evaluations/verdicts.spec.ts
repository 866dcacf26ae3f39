import { expect, test } from '@jest/globals';
import { readAgentFile } from '#libs/agent-file/read';
import { writeAgentFile } from '#libs/agent-file/write';
import type { Criterion } from '#libs/configuration/schema';
import { agent, CITES, eventually, JudgedAgent, POLITE, times } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const evaluationOf = (run: string) => () => support.api.getRunEvaluation({ run });

test('28 first verdicts at once are 28 counted', async () => {
  await support.create([CITES]);
  const runs = await times(28, () => support.run());
  await times(28, (at) => support.judge(runs[at], ...(at < 7 ? [CITES] : [])));
  expect(await support.figures(1)).toMatchObject({ runs: 28, evaluated: 28, withIssues: 7, issueRate: 0.25 });
});

test('an outside evaluator learns the criteria from the run, which counts only with all its verdicts', async () => {
  await support.create([CITES, POLITE]);
  const run = await support.run();
  await support.change([]);
  const evaluator = await server.member('grader', 'evaluator');
  const { criteria } = await evaluator.getRunEvaluation({ run });
  expect(criteria).toMatchObject([{ ...CITES, verdict: null, unjudged: { waitsFor: 'evaluator' } }, POLITE]);

  const [cites, polite] = criteria.map(({ id }) => id);
  const first = { run, verdicts: [{ criterion: cites, passed: false, reason: 'No number given' }] };
  expect(await evaluator.evaluateRun(first)).toMatchObject({ status: 'unjudged', hasIssues: null });
  expect(await server.appended(() => evaluator.evaluateRun(first))).toEqual([]);
  expect(await support.figures(1)).toMatchObject({ runs: 1, evaluated: 0, issueRate: null, interval: [0, 1] });

  expect(await evaluator.evaluateRun({ run, verdicts: [{ criterion: polite, passed: true }] })).toMatchObject({
    status: 'evaluated',
    hasIssues: true,
    criteria: [{ verdict: { passed: false, source: 'evaluator', by: 'grader', reason: 'No number given' } }, {}],
  });
  const entries = (await server.events({ agent })).map(({ entry }) => entry);
  expect(JSON.stringify(entries)).not.toMatch(/No number|Cites/);
});

test('a new verdict replaces the old in the figures, and both stay in the log', async () => {
  await support.create([CITES]);
  const [run] = await support.judgedRuns(1, CITES);
  const asOf = await server.head();
  await support.judge(run);
  expect(await support.figures(1)).toMatchObject({ evaluated: 1, withIssues: 0, criteria: [{ withIssues: 0 }] });
  expect(await support.figures(1, { asOf })).toMatchObject({ evaluated: 1, withIssues: 1 });
  expect(await server.events({ type: 'RunEvaluated' })).toHaveLength(2);
  expect((await support.api.findRunsWithIssues({ among: run })).items).toEqual([]);
  expect((await support.api.findRunsWithIssues({ among: run, asOf })).items).toEqual([run]);
});

test('a run with no criteria is not evaluated, and is no success either', async () => {
  await support.create([]);
  expect(await evaluationOf(await support.run())()).toMatchObject({ status: 'no-criteria', hasIssues: null });
  expect(await support.figures(1)).toMatchObject({ runs: 1, evaluated: 0, issueRate: null });
});

test('a verdict is refused by name for an unknown criterion, and for a run that has not completed', async () => {
  await support.create([CITES]);
  const held = await support.start();
  const [{ id }] = (await support.api.getRunEvaluation({ run: held.id })).criteria;
  const give = (run: string, ...ids: string[]) =>
    refusal(support.api.evaluateRun({ run, verdicts: ids.map((criterion) => ({ criterion, passed: true })) }));
  expect(await give(held.id, id)).toMatchObject({
    status: 409,
    detail: expect.stringContaining(`${held.id} is running`),
  });
  expect(await give(await support.run('failed'), id)).toMatchObject({ code: 'run-not-completed' });
  await support.finish(held);
  expect(await give(held.id, id, 'constructor')).toMatchObject({
    status: 422,
    detail: expect.stringContaining('"constructor"'),
  });
  expect(await give(held.id, id, id)).toMatchObject({ status: 422, detail: expect.stringContaining(id) });
  expect(await server.events({ type: 'RunEvaluated' })).toEqual([]);
});

test('verdicts and figures keep to roles and scopes', async () => {
  await support.create([CITES]);
  const run = await support.run();
  const verdicts = [{ criterion: 'any', passed: true }];
  const [editor, outsider] = [
    await server.member('editor-1', 'editor'),
    await server.member('ops-1', 'operator', ['other']),
  ];
  expect((await refusal(editor.evaluateRun({ run, verdicts }))).status).toBe(403);
  expect((await refusal(outsider.getRunEvaluation({ run }))).status).toBe(404);
  expect((await outsider.listActiveEvaluations()).items).toEqual([]);
  expect((await editor.listActiveEvaluations()).items).toMatchObject([{ agent, revision: 1, runs: 1 }]);
});

test('declared checks judge a run by themselves, from its output and its transcript', async () => {
  await support.create([
    { text: 'Cites', check: { kind: 'matches', pattern: '#\\d+' } },
    { text: 'Is JSON', check: { kind: 'json-schema', schema: { required: ['total'] } } },
    { text: 'Looks up', check: { kind: 'tool-called', tool: 'find' } },
    { text: 'No refund', check: { kind: 'tool-not-called', tool: 'refund' } },
  ]);
  const held = await support.start();
  for (const call of [
    { tool_calls: [{ function: { name: 'find' } }] },
    { content: [{ type: 'tool_use', name: 'refund' }] },
  ]) {
    await support.api.recordSteps({ run: held.id, lease: held.lease!, steps: [{ role: 'assistant', ...call }] });
  }
  const run = await support.finish(held, 'completed', { order: '#12' });
  const { criteria } = await eventually(evaluationOf(run), ({ status }) => status === 'evaluated');
  expect(criteria.map(({ verdict }) => verdict!.passed)).toEqual([true, false, true, false]);
  expect(criteria[1].verdict).toMatchObject({
    source: 'check',
    by: '@judge',
    reason: expect.stringContaining('total'),
  });
});

test('a bad pattern is refused at save, along with every other fault', async () => {
  const criteria: Criterion[] = [{ text: 'Cites', check: { kind: 'matches', pattern: '(#' } }];
  const { errors } = await refusal(support.api.createAgent({ name: agent, config: { instructions: '', criteria } }));
  expect(errors!.map(({ path }) => path)).toEqual(['config.instructions', 'config.criteria[0].check.pattern']);
});

test('a schema that stalls on an output leaves the run unjudged, with the reason', async () => {
  const twice = { allOf: Array(2).fill({ items: { $ref: '#' } }) };
  await support.create([{ text: 'Nests', check: { kind: 'json-schema', schema: twice } }]);
  const run = await support.run('completed', JSON.parse(`${'['.repeat(60)}${']'.repeat(60)}`));
  const { criteria } = await eventually(evaluationOf(run), ({ criteria }) => criteria[0].unjudged?.reason);
  expect(criteria[0].unjudged).toMatchObject({
    waitsFor: 'retry-by-hand',
    reason: expect.stringContaining('limit of 2 s'),
  });
  expect(await support.figures(1)).toMatchObject({ runs: 1, evaluated: 0 });
});

test('with derived criteria, pulling and pushing again changes nothing, and a fork copies them', async () => {
  await support.api.createAgent({
    name: agent,
    config: { instructions: 'Help.\n## Success criteria\n- Cites the order\n' },
  });
  const { config } = await support.api.getActiveRevision({ agent });
  const file = writeAgentFile(agent, config!);
  expect(file).not.toContain('criteria:');
  const pulled = readAgentFile(Buffer.from(file), 'support.md').config;
  expect(await server.appended(() => support.api.pushAgentFile({ agent, config: pulled, activate: true }))).toEqual([]);

  await support.api.forkRevision({ agent, activate: true });
  await support.judgedRuns(1, CITES);
  expect((await support.figures(2)).criteria).toMatchObject([{ ...CITES, id: config!.criteria![0].id, withIssues: 1 }]);
});
