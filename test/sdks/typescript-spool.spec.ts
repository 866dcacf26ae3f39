import { once } from 'node:events';
import { readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { until } from '../support/until.js';
import { agent, useApplication } from './application.js';

const app = useApplication();
const { server } = app;
const run = (client, input?: unknown, name = agent) => client.run(name, { input }, ({ id }) => id);
const recorded = async () => (await app.runs()).map(({ id }) => id).sort();
const codes = () => [...new Set(app.errors.map(({ code }) => code))].sort();
const LONG = 30_000;

test('runs wait out an outage in private files, and then arrive by themselves and leave the disk', async () => {
  const revline = app.client();
  const ids = [await run(revline)];
  await app.inOutage(async () => {
    ids.push(await run(revline));
    expect(await revline.flush(LONG)).toBe(false);
    for (const path of app.files(/./)) expect(statSync(path).mode & 0o077).toBe(0);
    expect(app.spooled().join()).toContain(ids[1]);
  });
  await until(() => expect(app.spooled()).toEqual([]));
  expect(await recorded()).toEqual(ids.sort());
});

test('no line is lost to a file that another process took, or to a torn line', async () => {
  const revline = app.client();
  const ids = [await run(revline)];
  await revline.flush(LONG);
  await app.inOutage(async () => {
    ids.push(await run(revline));
    const [file] = app.files(/\.open$/);
    // Another process takes the file and reads it, so what is written to it from now on is never sent.
    const taken = file.replace(/open$/, 'jsonl');
    renameSync(file, taken);
    const read = readFileSync(taken, 'utf8');
    ids.push(await run(revline));
    writeFileSync(taken, `${read}{"id":"torn`);
  });
  await until(async () => expect(await revline.flush()).toBe(true));
  expect(await recorded()).toEqual(ids.sort());
});

test('a lost answer makes no second run, and a score that is sent again replaces no later one', async () => {
  const revline = app.client();
  app.proxy.loseReplyTo = '/reports';
  const id = await run(revline);
  revline.score(id, 'stars', 1);
  const [file] = app.files(/\.open$/);
  const lines = app.spooled();
  revline.score(id, 'stars', 5);
  await until(async () => expect(await revline.flush()).toBe(true));
  writeFileSync(file, `${lines.join('\n')}\n`);
  expect(await revline.close(LONG)).toBe(true);
  expect(await recorded()).toEqual([id]);
  expect((await server.admin.getEvaluations({ agent, revision: 1 })).scores).toMatchObject([{ count: 1, mean: 5 }]);
});

test('a score waits for a run that another machine still holds, and holds up nothing else', async () => {
  const [here, there] = [app.client(), app.client({ stateDir: join(app.folder, 'elsewhere') })];
  const id = await there.run(agent, {}, async ({ id }) => {
    here.score(id, 'stars', 1);
    const other = await run(here);
    expect(await here.flush(LONG)).toBe(false);
    expect(await recorded()).toEqual([other]);
    return id;
  });
  await there.flush(LONG);
  here.score(id, 'stars', 5);
  expect(await here.flush(LONG)).toBe(true);
  expect((await server.admin.getEvaluations({ agent, revision: 1 })).scores).toMatchObject([{ count: 1, mean: 5 }]);
});

test('a run that cannot be recorded fails no request, costs no other run, and is counted', async () => {
  const revline = app.client();
  const cycle = { name: 'cycle' };
  const ids = [await run(revline, Object.assign(cycle, { cycle }))];
  await run(revline, JSON.parse('['.repeat(100) + ']'.repeat(100)));
  ids.push(await run(revline));
  await run(revline, 'x'.repeat(600_000));
  await run(revline, 'x'.repeat(2 ** 21));
  revline.score(ids[0], 'stars', NaN);
  expect(await revline.flush(LONG)).toBe(true);
  expect(await recorded()).toEqual(ids.sort());
  expect(revline.stats).toEqual({ sent: 2, refused: 3, dropped: 1, unspooled: 0 });
  expect(codes()).toEqual(['invalid', 'too-large']);
});

test('a full spool drops the new run, and an unwritable one holds it in memory', async () => {
  const full = app.client({ maxSpoolBytes: 1000 });
  const ids = [await run(full)];
  await run(full, 'x'.repeat(1000));
  writeFileSync(join(app.folder, 'file'), '');
  const unwritable = app.client({ stateDir: join(app.folder, 'file') });
  ids.push(await run(unwritable));
  expect([await full.flush(LONG), await unwritable.flush(LONG)]).toEqual([true, true]);
  expect([full.stats, unwritable.stats]).toMatchObject([
    { sent: 1, dropped: 1 },
    { sent: 1, unspooled: 1 },
  ]);
  expect(codes()).toEqual(['spool-full', 'spool-unwritable', 'state-unwritable']);
  expect(await recorded()).toEqual(ids.sort());
});

test("on a shared folder, a token leaves the runs that it cannot see, and a proxy's page is no receipt", async () => {
  await server.admin.createAgent({ name: 'billing', config: { instructions: 'Bill.' } });
  const { token } = await server.admin.addMember({ name: 'billing', role: 'worker', agents: ['billing'] });
  const owner = app.client();
  await run(owner);
  await owner.flush(LONG);
  await app.inOutage(() => run(owner).then(() => owner.close(LONG)));
  const neighbour = app.client({ token });
  await until(async () =>
    expect([await neighbour.flush(), codes()]).toEqual([false, expect.arrayContaining(['not-found'])]),
  );
  await neighbour.close(LONG);
  // Another workspace has a spool of its own.
  expect(await app.client({ workspace: 'other' }).close(LONG)).toBe(true);

  let status: number;
  const page = createServer((_request, response) =>
    response.writeHead(status, { connection: 'close' }).end('<html>Sign in</html>'),
  );
  await once(page.listen(0, '127.0.0.1'), 'listening');
  const { port } = app.proxy;
  app.proxy.port = page.address().port;
  app.proxy.cut();
  const sent = [];
  for (status of [200, 400, 404]) sent.push(await owner.close(LONG));
  page.close();
  app.proxy.port = port;
  expect([...sent, await owner.close(LONG)]).toEqual([false, false, false, true]);
  expect(await recorded()).toHaveLength(2);
});
