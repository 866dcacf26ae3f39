import { afterAll, expect, test } from '@jest/globals';
import { allItems, ProblemError } from '#libs/api/client';
import { connection, request } from '../bench/harness/load.js';
import { Served } from '../support/cli.js';
import { collect } from '../support/server.js';

const served = new Served();
const [agent, queue] = ['payer', 'invoices'];
const CASES = 10_000;
const WORKERS = 32;
afterAll(() => served.remove());

type Post = (path: string, body: object) => Promise<{ id: string; case: string; revision: number } | null>;

/** Each worker has a raw connection: 20,000 calls of fetch cost more than the server spends on them. */
function inParallel(work: (post: Post) => Promise<void>) {
  const worker = async () => {
    const { send, close } = connection(served.url);
    const post: Post = async (path, body) =>
      JSON.parse(String(await send(request('POST', path, body, { token: served.token }))) || 'null');
    await work(post).finally(close);
  };
  return Promise.all(Array.from({ length: WORKERS }, worker));
}

const configOf = (instructions: string) => ({ instructions, queues: [queue] });

test('with kill -9 amid a backlog and an activation, each case has one run, on the revision active at its start', async () => {
  await served.start();
  await served.client.createQueue({ name: queue });
  await served.client.createAgent({ name: agent, config: configOf('Old.') });
  await served.client.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
  const draft = (await served.client.forkRevision({ agent, config: configOf('New.') })).number;
  const activate = () => served.client.activateRevision({ agent, revision: draft });
  const added: string[] = [];
  let asked = 0;
  await inParallel(async (post) => {
    while (asked++ < CASES) added.push((await post(`/queues/${queue}/cases`, {}))!.id);
  });

  const acknowledged = new Map<string, { case: string | null; revision: number | null }>();
  let killed: Promise<unknown> | undefined;
  async function drain(post: Post, afterClaim = () => {}) {
    for (let claim; (claim = await post('/runs/claim', { leaseSeconds: 3600 })); afterClaim())
      acknowledged.set(claim.id, { case: claim.case, revision: claim.revision });
  }
  const unlessKilled = (error: Error) => {
    const refused = error instanceof ProblemError || error.message.startsWith('HTTP/');
    if (refused || !killed) throw error;
  };
  // The activation and many claims are in flight when the server dies.
  let activation: Promise<unknown> | undefined;
  await inParallel((post) =>
    drain(post, () => {
      if (acknowledged.size >= CASES / 2) activation ??= activate().catch(unlessKilled);
      if (acknowledged.size >= CASES / 2 + WORKERS) killed ??= served.stop('SIGKILL');
    }).catch(unlessKilled),
  );
  await Promise.all([activation, killed]);
  await served.start();
  await activate();
  await inParallel(drain);

  const { client } = served;
  const runs = await collect(allItems((cursor) => client.listRuns({ limit: 1000, cursor })));
  expect(runs.map((run) => run.case).sort()).toEqual(added.sort());
  const stored = new Map(runs.map((run) => [run.id, { case: run.case, revision: run.revision }]));
  expect([...acknowledged.keys()].map((id) => stored.get(id))).toEqual([...acknowledged.values()]);
  expect((await client.getQueue({ queue })).cases).toMatchObject({ pending: 0, running: CASES });

  const switched = (await client.listEvents({ type: 'RevisionActivated' })).items[1].entry.position;
  const starts = await collect(allItems((cursor) => client.listEvents({ type: 'RunStarted', limit: 1000, cursor })));
  const pins = starts.map(({ entry }) => `${entry.position < switched ? 'before' : 'after'}: ${entry.data.revision}`);
  expect([pins.length, new Set(pins)]).toEqual([CASES, new Set(['before: 1', 'after: 2'])]);
}, 600_000);
