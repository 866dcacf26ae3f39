import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { until } from '../support/until.js';
import { agent, useApplication } from './application.js';

const app = useApplication({ instructions: 'Help {{name}}.', tools: [], variables: { name: 'them' } });
const { server } = app;
const ended = ({ id }, like: object) =>
  until(async () => expect(await server.admin.getRun({ run: id })).toMatchObject(like));

test('it serves claimed runs with the gateway, and takes a test run only if asked to', async () => {
  await server.admin.promoteAgent({ agent });
  const trial = await server.admin.requestTestRun({ agent, revision: 1, input: 'try' });
  const handler = async (run) => {
    if (run.input === 'fail') throw new Error('No model.');
    const tools = new Client({ name: 'app', version: '1' });
    const requestInit = { headers: { authorization: `Bearer ${run.gateway.token}` } };
    await tools.connect(new StreamableHTTPClientTransport(new URL(run.gateway.url), { requestInit }));
    await tools.close();
    run.record([{ role: 'assistant', content: 'Done.' }], { model: 'gpt-4o', inputTokens: 5, outputTokens: 1 });
    return run.input === 'long' ? 'x'.repeat(600_000) : `${run.instructions} ${run.writes}`;
  };
  const revline = app.client();
  const working = revline.work(agent, handler);
  const request = (input: string) => server.admin.requestRun({ agent, input, variables: { name: 'Ann' } });
  await ended(await request('go'), {
    status: 'completed',
    output: 'Help Ann. real',
    steps: 1,
    usage: { inputTokens: 5 },
  });
  await ended(await request('fail'), { status: 'failed', output: 'No model.' });
  await ended(await request('long'), { status: 'completed', output: null });
  await ended(trial, { status: 'queued' });

  const testing = revline.work(agent, handler, { sources: ['test'] });
  await ended(trial, { status: 'completed', output: 'Help them. simulated' });
  await Promise.all([revline.close(), working, testing]);
  expect(app.errors).toMatchObject([{ code: 'too-large' }]);
});

test('steps that are recorded together share requests, keep their order, and outlive one that is refused', async () => {
  const tooDeep = JSON.parse(`${'['.repeat(70)}${']'.repeat(70)}`);
  const steps = Array.from({ length: 250 }, (_, index) => `Step ${index}`);
  const revline = app.client();
  const working = revline.work(agent, (run) => {
    for (const step of steps.toSpliced(5, 0, tooDeep)) run.record(step, { inputTokens: 1 });
  });
  const { id: run } = await server.admin.requestRun({ agent });
  await ended({ id: run }, { status: 'completed', usage: { inputTokens: 250 } });
  await Promise.all([revline.close(), working]);
  expect((await server.admin.listSteps({ run, limit: 1000 })).items.map(({ step }) => step)).toEqual(steps);
  expect((await server.admin.listEvents({ run })).items.length).toBeLessThan(20);
  expect(revline.stats.refused).toBe(1);
});

test('heartbeats bring a stop to the handler, a run outlives an outage, and a revoked token ends the work', async () => {
  let current;
  let release;
  const revline = app.client();
  const working = revline.work(agent, (run) => new Promise((resolve) => ([current, release] = [run, resolve])));
  const begin = async () => {
    const { id } = await server.admin.requestRun({ agent });
    await until(() => expect(current.id).toBe(id));
  };
  await begin();
  await app.inOutage(async () => release('Done.'));
  await ended(current, { status: 'completed', output: 'Done.' });

  await begin();
  await Promise.all([once(current.signal, 'abort'), server.admin.stopAgent({ agent })]);
  release('Too late.');
  await Promise.all([revline.close(), working]);
  await server.admin.removeMember({ member: 'app' });
  await expect(revline.work(agent, () => {})).rejects.toMatchObject({ code: 'unauthenticated' });
  await ended(current, { status: 'interrupted' });
});
