import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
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
