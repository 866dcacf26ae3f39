import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';

export const activation: Chapter = {
  title: 'An activation leaves runs in flight alone, and can be taken back',
  async play(stage) {
    const worker = new ScriptedWorker(stage);
    stage.narrate('The editor keeps only the 60 days. A run is in flight just as the operator activates that for all.');
    await stage.writeFile(AGENT_FILE, refundsFile(60));
    await stage.revline('editor-1', 'push', AGENT_FILE);
    await stage.client('ops-1').requestRun({ agent: AGENT, input: { order: 1004, daysOld: 45 } });
    const inFlight = await worker.claim();
    await stage.revline('ops-1', 'activate', AGENT, '--name', 'Longer refund window');

    stage.narrate('That run keeps the revision that it started on, to its end.');
    await worker.finish(inFlight);

    stage.narrate('Finance objects. One command goes back, and nothing is deleted.');
    await stage.revline('ops-1', 'rollback', AGENT, '--to', '1', '--reason', 'Finance has not agreed yet');
  },
};
