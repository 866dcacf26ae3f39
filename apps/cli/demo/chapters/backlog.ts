import { AGENT, AGENT_FILE, QUEUE, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';
import { CRITERIA, TOOLS } from './guard.js';

export const backlog: Chapter = {
  title: 'A backlog switches over, and a trigger stays off',
  async play(stage) {
    const worker = new ScriptedWorker(stage);
    const operator = stage.client('ops-1');
    const changeTo = async (days: number, queue?: string): Promise<void> => {
      await stage.writeFile(AGENT_FILE, refundsFile(days, TOOLS, `${queue ? `queues: [${queue}]\n` : ''}${CRITERIA}`));
      await stage.revline('ops-1', 'push', AGENT_FILE);
      await stage.revline('ops-1', 'activate', AGENT);
    };

    stage.narrate('Requests now come through a queue, which a new revision consumes. Three are waiting.');
    await operator.createQueue({ name: QUEUE });
    const { config } = await operator.getActiveRevision({ agent: AGENT });
    await operator.forkRevision({
      agent: AGENT,
      config: { instructions: '', ...config, queues: [QUEUE] },
      activate: true,
    });
    for (const order of [1004, 1005, 1006]) await operator.addCase({ queue: QUEUE, input: { order, daysOld: 75 } });
    await stage.revline('ops-1', 'triggers', 'add', AGENT, '--queue', QUEUE);
    await worker.workOnce();

    stage.narrate('The window grows to 90 days. A waiting case is not pinned, so the next one meets the change.');
    await changeTo(90, QUEUE);
    await worker.workOnce();

    stage.narrate('The next change drops the queue by accident. Its trigger goes off in the same commit.');
    await changeTo(90);

    stage.narrate('A rollback does not start production work again by itself. The last case waits for a person.');
    await stage.revline('ops-1', 'rollback', AGENT, '--reason', 'The queue was dropped');
    await stage.revline('ops-1', 'triggers', AGENT);
    const { items } = await operator.listTriggers({ agent: AGENT });
    for (const { id } of items) await stage.revline('ops-1', 'triggers', 'enable', AGENT, id);
    await worker.workOnce();
    await stage.revline('ops-1', 'cases', QUEUE);
  },
};
