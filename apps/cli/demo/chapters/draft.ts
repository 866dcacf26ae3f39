import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';

export const draft: Chapter = {
  title: 'A change starts as a draft',
  async play(stage) {
    stage.narrate(
      'Customers should get 60 days, and an e-mail. An editor changes the file, with a slip of the finger.',
    );
    await stage.writeFile(AGENT_FILE, refundsFile(600, ['FindOrder', 'Refund', 'SendEmail']));
    await stage.revline('editor-1', 'push', AGENT_FILE);

    stage.narrate('Production has not changed. A test run tries the draft, and its answer looks right at a glance.');
    await stage.revline('editor-1', 'test', AGENT, '--input', '{"order":1001,"daysOld":45}');
    await new ScriptedWorker(stage).workOnce();
  },
};
