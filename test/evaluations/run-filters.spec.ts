import { expect, test } from '@jest/globals';
import { agent, CITES, JudgedAgent, POLITE, SAFE } from '../support/judged-agent.js';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);
const listed = async (filters) => (await support.api.listRuns(filters)).items.map(({ id }) => id);

test('runs are listed by their verdicts, now and as of a time before a verdict was replaced', async () => {
  await support.create([CITES, POLITE, SAFE]);
  const [cites, polite, safe] = (await support.figures(1)).criteria.map(({ id }) => id);
  const [good] = await support.judgedRuns(1);
  const [both] = await support.judgedRuns(1, POLITE, SAFE);
  const [uncited] = await support.judgedRuns(1, CITES);
  const [half, failed] = [await support.run(), await support.run('failed')];
  await support.api.evaluateRun({ run: half, verdicts: [{ criterion: cites, passed: false }] });

  const then = [
    [{ issues: 'any' }, [both, uncited]],
    [{ issues: 'none' }, [good]],
    [{ issues: 'critical' }, [both]],
    [{ issues: 'low', criterion: safe, agent, revision: 1, group: 'production', mode: 'dry-run' }, [both]],
    [{ issues: 'any', mode: 'live' }, []],
    [{ issues: 'any', status: 'failed' }, []],
    [{ criterion: cites }, [uncited, half]],
    [{ criterion: [cites, polite, safe].join(), evaluated: true }, [both, uncited]],
    [{ criterion: cites, tool: 'crm.refund' }, []],
    [{ evaluated: false }, [half]],
    [{ evaluated: true, order: 'desc' }, [uncited, both, good]],
    [{ status: 'completed-or-failed' }, [good, both, uncited, half, failed]],
  ];
  const answers = (more) =>
    Promise.all(then.map(async ([filters]) => [filters, await listed({ ...filters, ...more })]));
  expect(await answers({})).toEqual(then);
  expect((await support.api.listRuns({})).items.map(({ issues, unjudged }) => [issues, unjudged])).toEqual([
    [[], false],
    [['critical', 'low'], false],
    [['medium'], false],
    [null, true],
    [null, false],
  ]);
  expect(await support.figures(1)).toMatchObject({ unjudged: 1 });

  const asOf = await server.head();
  await support.judge(uncited);
  await support.judge(good, CITES);
  await support.judge(half, CITES);
  expect(await listed({ criterion: cites })).toEqual([good, half]);
  expect(await listed({ evaluated: false })).toEqual([]);
  expect(await answers({ asOf })).toEqual(then);
});

test('a window of endings holds a run that was requested before it, and not one that ended after it', async () => {
  await support.create([]);
  const long = await support.start();
  const early = await support.run();
  server.clock.skip(60_000);
  const within = await support.run();
  const late = await support.start();
  await support.finish(long);
  server.clock.skip(60_000);
  await support.finish(late);
  const endOf = async (run) => (await support.api.getRun({ run })).finishedAt;
  const window = { endedSince: await endOf(within), endedUntil: await endOf(long.id) };

  expect(await listed(window)).toEqual([long.id, within]);
  const first = await support.api.listRuns({ ...window, order: 'desc', limit: 1 });
  expect(await listed({ ...window, order: 'desc', cursor: first.next })).toEqual([long.id]);
  expect(await listed({ endedUntil: await endOf(early) })).toEqual([early]);
  expect(await listed({ evaluated: false })).toEqual([]);
});

test('a short id names a run in a path, a query and a body, within the scope of the token', async () => {
  await support.create([CITES]);
  const id = await support.run();
  const run = id.slice(-8);
  expect(await support.api.getRun({ run })).toMatchObject({ id });
  expect(await server.events({ run })).toHaveLength(3);
  expect(await support.api.requestTestRun({ agent, revision: 1, replayOf: run })).toMatchObject({ replayOf: id });

  const scoped = await server.member('editor-1', 'editor', ['other']);
  const { code, detail } = await refusal(scoped.getRun({ run }));
  expect([code, detail.includes(id)]).toEqual(['not-found', false]);
});
