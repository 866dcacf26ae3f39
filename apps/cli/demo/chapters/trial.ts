import { AGENT, AGENT_FILE, KIND_WORDS, refundsFile } from '../stage/refunds.js';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import type { Chapter } from '../stage/stage.js';

const EXAMPLES_FILE = `${AGENT}.examples.yaml`;
const EXAMPLES = `- { name: this month, input: { order: 1001, daysOld: 12 } }
- { name: last month, input: { order: 1002, daysOld: 45 } }
- { name: last year, input: { order: 1003, daysOld: 400 } }
`;

export const trial: Chapter = {
  title: 'A trial catches a slip before any customer meets it',
  async play(stage) {
    const worker = new ScriptedWorker(stage, () => {});
    const command = ['try', AGENT, '--file', AGENT_FILE, '--examples', EXAMPLES_FILE];
    await stage.writeFile(EXAMPLES_FILE, EXAMPLES);

    stage.narrate('Customers should get 60 days, and an editor types 600. A trial runs examples on both revisions.');
    await stage.writeFile(AGENT_FILE, refundsFile(600));
    await worker.workDuring(stage.revlineExits(1, 'editor-1', ...command));
    await stage.client('editor-1').abandonDraft({ agent: AGENT, revision: 2 });

    stage.narrate(`The editor gives up that draft, mends the number, and adds a sentence: "${KIND_WORDS}"`);
    await stage.writeFile(AGENT_FILE, refundsFile(60, KIND_WORDS));
    await worker.workDuring(stage.revline('editor-1', ...command));
  },
};
