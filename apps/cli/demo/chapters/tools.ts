import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ScriptedWorker } from '../stage/scripted-worker.js';
import { EXAMPLE } from '../stage/shop.js';
import type { Chapter, Stage } from '../stage/stage.js';

const DESK = 'refund-desk';
const ORDER = { order: 2001 };

export const tools: Chapter = {
  title: 'The gateway enforces dry run and approvals',
  async play(stage) {
    const worker = new ScriptedWorker(stage);
    const request = async (): Promise<void> => stage.revline('ops-1', 'run', DESK, '--input', JSON.stringify(ORDER));
    stage.narrate(
      "A second agent runs on a worker, and uses a real MCP server. Its calls go through Revline's gateway.",
    );
    await stage.writeFile(`${DESK}.md`, await readFile(join(EXAMPLE, `${DESK}.md`), 'utf8'));
    await stage.revline('editor-1', 'push', `${DESK}.md`);

    stage.narrate('In dry run the lookup is real, and the refund never reaches the shop, whatever the worker does.');
    await request();
    await worker.callTools(['shop.find_order', 'shop.refund']);

    stage.narrate('Live, the refund is real. The agent has a gate on it, so the run waits for a person.');
    await stage.revline('ops-1', 'promote', DESK);
    await request();
    await Promise.all([worker.callTools(['shop.refund']), approve(stage)]);
    await stage.revline('auditor-1', 'writes');
  },
};

async function approve(stage: Stage): Promise<void> {
  for (;;) {
    const [asked] = (await stage.client('ops-1').listApprovals({ status: 'pending' })).items;
    if (asked) return stage.revline('ops-1', 'approvals', 'approve', asked.id);
    await sleep(50);
  }
}
