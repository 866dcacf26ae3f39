import { AGENT } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';

export const rollback: Chapter = {
  title: 'It goes wrong, and is rolled back',
  async play(stage) {
    const worker = new ScriptedWorker(stage);
    stage.narrate('The next request is about an order from last year.');
    await stage.revline('ops-1', 'run', AGENT, '--input', '{"order":1003,"daysOld":400}');
    const wrong = await worker.workOnce();

    stage.narrate('That should never have been refunded. One command goes back, and nothing is deleted.');
    await stage.revline('ops-1', 'rollback', AGENT, '--reason', '600 days was meant to be 60');

    stage.narrate('The same request again, now as a test of the revision that is back.');
    await stage.revline('ops-1', 'test', AGENT, '1', '--replay', wrong.id);
    await worker.workOnce();
  },
};
