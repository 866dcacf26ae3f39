// Adds jobs and works them off, in one process, and prints the jobs done each second.
import { EventEmitter, once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { Logger, makeWorkerUtils, run } from 'graphile-worker';
import PgBoss from 'pg-boss';

const { peer, url, concurrency, jobs, batch, payload } = JSON.parse(process.argv[2]);
const inLanes = (count, lane) => Promise.all(Array.from({ length: count }, lane));
const lanes = batch === 1 ? concurrency : 4;

async function produce(add) {
  let added = 0;
  await inLanes(lanes, async () => {
    while (added < jobs) {
      added += batch;
      await add();
    }
  });
}

/** Each gives a function that adds `jobs` jobs and resolves once their completion is in the database. */
const peers = {
  async 'graphile-worker'() {
    const shared = { connectionString: url, maxPoolSize: concurrency, logger: new Logger(() => () => undefined) };
    const batching = { localQueue: { size: batch * lanes }, completeJobBatchDelay: 0, failJobBatchDelay: 0 };
    const events = new EventEmitter();
    let done = 0;
    events.on('job:complete', () => ++done % jobs === 0 && events.emit('all'));
    const preset = { worker: batch === 1 ? {} : batching };
    await run({ ...shared, concurrency, events, preset, taskList: { job() {} }, noHandleSignals: true });
    const utils = await makeWorkerUtils(shared);
    const many = Array.from({ length: batch }, () => ({ identifier: 'job', payload }));
    const add = batch === 1 ? () => utils.addJob('job', payload) : () => utils.addJobs(many);
    const left = () => utils.withPgClient((client) => client.query('SELECT FROM graphile_worker.jobs LIMIT 1'));
    return async () => {
      await Promise.all([produce(add), once(events, 'all')]);
      while ((await left()).rowCount > 0) await sleep(1);
    };
  },

  async 'pg-boss'() {
    const boss = await new PgBoss({ connectionString: url, max: 2 * concurrency }).start();
    await boss.createQueue('job');
    const many = Array.from({ length: batch }, () => ({ name: 'job', data: payload }));
    const add = batch === 1 ? () => boss.send('job', payload) : () => boss.insert(many);
    return async () => {
      let done = 0;
      // Its own worker polls at most twice a second, which would measure that pause and nothing else.
      const work = async () => {
        while (done < jobs) {
          const ids = (await boss.fetch('job', { batchSize: batch })).map(({ id }) => id);
          await (ids.length > 0 ? boss.complete('job', ids) : sleep(5));
          done += ids.length;
        }
      };
      await Promise.all([produce(add), inLanes(lanes, work)]);
    };
  },
};

const round = await peers[peer]();
await round();
const start = performance.now();
await round();
process.stdout.write(String(jobs / ((performance.now() - start) / 1000)), () => process.exit());
