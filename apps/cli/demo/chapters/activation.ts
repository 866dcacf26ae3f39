import { AGENT } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';

export const activation: Chapter = {
  title: 'An activation leaves runs in flight alone',
  async play(stage) {
    const worker = new ScriptedWorker(stage);
    stage.narrate('A real request is being worked on just as the operator activates the draft.');
    await stage.revline('ops-1', 'run', AGENT, '--input', '{"order":1002,"daysOld":45}');
    const inFlight = await worker.claim();
    await stage.revline('ops-1', 'activate', AGENT, '--name', 'Longer refund window');

    stage.narrate('That run keeps the revision that it started on, to its end.');
    await worker.finish(inFlight);
  },
};
