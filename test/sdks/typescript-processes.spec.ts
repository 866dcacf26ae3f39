import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, test } from '@jest/globals';
import { readAgentFile } from '#libs/agent-file/read';
import { allItems } from '#libs/api/client';
import { ModelServer, USAGE } from '../support/model-server.js';
import { collect } from '../support/server.js';
import { until } from '../support/until.js';
import { agent, useApplication } from './application.js';

const app = useApplication();
const { server } = app;

test('a CommonJS script that never closes exits by itself, and its run arrives', async () => {
  // However slow the machine, the three seconds that an exit waits for its report do not pass.
  const script = `
    const after = setTimeout;
    setTimeout = (work, time, ...rest) => after(work, time > 2000 && time <= 3000 ? 60_000 : time, ...rest);
    new (require('revline-sdk').Revline)().run('refunds', {}, (run) => run.instructions).then(console.log)`;
  expect(await app.spawn(['-e', script]).ended).toMatchObject({ code: 0, stdout: 'Help.\n', stderr: '' });
  await until(async () => expect(await app.runs()).toHaveLength(1));
  const { code, stdout, stderr } = await app.inOutage(() => app.spawn(['-e', script]).ended);
  expect([code, stdout, app.spooled().length > 0]).toEqual([0, 'Help.\n', true]);
  expect(stderr).toMatch(/^revline: Cannot reach Revline at .*\n$/);
});

test('the example with the Vercel AI SDK answers, and its run has a transcript, tokens and a score', async () => {
  copyFileSync('examples/vercel-ai/app.js', join(app.folder, 'app.mjs'));
  const { dependencies } = JSON.parse(readFileSync('examples/vercel-ai/package.json', 'utf8'));
  for (const name of Object.keys(dependencies).filter((name) => name !== 'revline-sdk')) {
    const [folder] = name.split('/');
    symlinkSync(resolve('node_modules', folder), join(app.folder, 'node_modules', folder));
  }
  const { config } = readAgentFile(readFileSync('examples/vercel-ai/orders.md'), 'orders.md');
  await server.admin.createAgent({ name: 'orders', config });
  const { token } = await server.admin.addMember({ name: 'shop', role: 'worker', agents: ['orders'] });
  const model = await ModelServer.start();
  model.script({ toolCalls: [{ name: 'findOrder', input: { order: 2001 } }] }, { text: 'It has shipped.' });

  const { ended } = app.spawn(['app.mjs', 'Ann', 'Where is order 2001?'], {
    REVLINE_TOKEN: token,
    MODEL_URL: model.baseUrl,
  });
  expect(await ended.finally(() => model.close())).toMatchObject({ code: 0, stdout: 'It has shipped.\n', stderr: '' });
  expect(model.requests[0].body).toMatchObject({
    temperature: 0.2,
    messages: [{ content: expect.stringContaining('Ann') }, {}],
  });
  await app.client({ token }).flush(30_000);
  expect(await app.runs()).toMatchObject([
    {
      agent: 'orders',
      user: 'Ann',
      output: 'It has shipped.',
      steps: 3,
      usage: { inputTokens: 2 * USAGE.inputTokens },
    },
  ]);
  expect((await server.admin.getEvaluations({ agent: 'orders', revision: 1 })).scores).toMatchObject([{ mean: 1 }]);
});

/** Makes as many runs as each line of its input says, and prints when each begins and when it has returned. */
const BUSY_APPLICATION = `
  import { appendFileSync } from 'node:fs';
  import { createInterface } from 'node:readline';
  import { setImmediate } from 'node:timers/promises';
  import { Revline } from 'revline-sdk';
  const revline = new Revline();
  const note = (...words) => appendFileSync('journal', words.join(' ') + '\\n');
  for await (const line of createInterface({ input: process.stdin })) {
    const [count, fate] = line.split(' ');
    let revision;
    for (let index = 0; index < count; index++) {
      note('returned', await revline.run('refunds', {}, async (run) => {
        note('began', run.id, (revision = run.revision), run.instructions);
        await setImmediate();
        return run.id;
      }));
    }
    if (fate === 'die') process.kill(process.pid, 'SIGKILL');
    console.log(revision);
  }`;

test('10,000 runs through an outage, two kills and two activations are each there once, under their revision', async () => {
  const start = () => {
    const { child, printed, ended } = app.spawn(['--input-type=module', '-e', BUSY_APPLICATION]);
    const make = async (count: number) => {
      printed.stdout = '';
      child.stdin.write(`${count}\n`);
      return until(() => Number(/^(\d+)\n$/.exec(printed.stdout)![1]), 60_000);
    };
    const end = async (last: string, like: object) => {
      child.stdin.end(last);
      expect(await ended).toMatchObject(like);
    };
    return {
      make,
      reach: (revision: number) => until(async () => expect(await make(1)).toBe(revision)),
      dieAfter: (count: number) => end(`${count} die\n`, { signal: 'SIGKILL' }),
      exitAfter: (count: number) => end(`${count}\n`, { code: 0 }),
    };
  };
  const [first, beside] = [start(), start()];
  await Promise.all([first.make(1000), beside.make(1000)]);
  await app.activate({ instructions: 'Second.' });
  await Promise.all([first.reach(2), beside.reach(2)]);
  await first.dieAfter(2000);
  const last = await app.inOutage(async () => {
    await Promise.all([start().dieAfter(2000), beside.make(1000)]);
    const next = start();
    await next.make(1000);
    return next;
  });
  await app.activate({ instructions: 'Third.' });
  await last.reach(3);
  await Promise.all([last.exitAfter(1000), beside.exitAfter(1000)]);
  // On a slow machine, the few seconds of an exit may have left some.
  const successor = app.client();
  await until(async () => expect(await successor.flush(30_000)).toBe(true), 90_000);

  const journal = readFileSync(join(app.folder, 'journal'), 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.split(' '));
  const began = journal.filter(([word]) => word === 'began');
  expect(began.length).toBeGreaterThanOrEqual(10_000);
  expect(journal).toHaveLength(2 * began.length);
  expect(new Set(began.map((words) => words.slice(2).join(' ')))).toEqual(
    new Set(['1 Help.', '2 Second.', '3 Third.']),
  );
  const runs = await collect(allItems((cursor) => server.admin.listRuns({ agent, limit: 1000, cursor })));
  const lines = (pairs) => pairs.map((pair) => pair.join(' ')).sort();
  expect(lines(runs.map(({ id, revision }) => [id, revision]))).toEqual(lines(began.map((words) => words.slice(1, 3))));
  expect(app.spooled()).toEqual([]);
});
