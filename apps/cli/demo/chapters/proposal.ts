import { AGENT, AGENT_FILE, QUEUE, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';
import { CRITERIA, TOOLS } from './guard.js';

export const proposal: Chapter = {
  title: 'From a bad run to a tested change, and back',
  async play(stage) {
    const worker = new ScriptedWorker(stage);
    const operator = stage.client('ops-1');
    stage.narrate('A customer is turned away by a few days.');
    await operator.requestRun({ agent: AGENT, input: { order: 1007, daysOld: 93 } });
    const { id: run } = await worker.workOnce();

    stage.narrate(
      'With --model, `revline revise` has a model read the run and ask, propose or diagnose.',
      'The demo has no model, so the editor hands in a finished change, as a coding agent would.',
    );
    await stage.writeFile(AGENT_FILE, refundsFile(95, TOOLS, `queues: [${QUEUE}]\n${CRITERIA}`));
    await stage.revline('editor-1', 'revise', run, '--file', AGENT_FILE, '-m', 'Allow five days for the post');
    const { id } = (await operator.listProposals({ run })).items[0]!;

    stage.narrate('Nothing has changed yet. Staged as a draft, it meets the very input that went wrong.');
    await stage.revline('editor-1', 'proposals', 'stage', id);
    const { revision } = await operator.getProposal({ proposal: id });
    await stage.revline('editor-1', 'test', AGENT, String(revision), '--replay', run);
    await worker.workOnce();

    stage.narrate('An operator applies it, and can take it back for as long as it is the active revision.');
    await stage.revline('ops-1', 'apply', id);
    await stage.revline('ops-1', 'restore', id, '--reason', 'Finance has not agreed yet');
  },
};
