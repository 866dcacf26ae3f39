import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';

export const firstPush: Chapter = {
  title: 'An agent goes under Revline',
  async play(stage) {
    stage.narrate('The team has an agent that answers refund requests. It is a Markdown file.');
    await stage.writeFile(AGENT_FILE, refundsFile(30, ['FindOrder', 'Refund']));
    await stage.revline('ops-1', 'push', AGENT_FILE, '--live');
    await stage.revline('ops-1', 'pull', AGENT);
  },
};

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

export const record: Chapter = {
  title: 'All of it is on record',
  async play(stage) {
    stage.narrate('An auditor asks which revision each run executed, and who changed what.');
    await stage.revline('auditor-1', 'runs', AGENT);
    await stage.revline('auditor-1', 'log', AGENT);

    const { items } = await stage.client('auditor-1').listEvents({ agent: AGENT, type: 'RevisionRolledBack' });
    const justBefore = String((items[0]?.entry.position ?? 1) - 1);
    stage.narrate('Any read can be asked as of a position in that log, such as the one just before the rollback.');
    await stage.revline('auditor-1', 'revisions', AGENT, '--as-of', justBefore);
  },
};
