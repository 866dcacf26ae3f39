import { test } from '@jest/globals';
import { agent, CITES, JudgedAgent } from '../support/judged-agent.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const server = useServer();
const support = new JudgedAgent(() => server.admin);

async function ran(model: string, helpful: boolean) {
  const { id: run, lease } = await support.start();
  const usage = { model, inputTokens: 12_000, outputTokens: 300 };
  await support.api.finishRun({ run, lease, outcome: 'completed', usage });
  await support.api.scoreRun({ run, name: 'helpful', value: helpful, comment: 'Said <b>so</b> in the chat' });
  return support.judge(run);
}

describeInChromium('cost and scores', server, (openTab) => {
  test('stand beside each revision, and on a run', async () => {
    await support.create([CITES]);
    await ran('gpt-4o', true);
    await support.change([CITES]);
    await ran('our-own', true);
    const run = await ran('gpt-4o-mini', false);

    const tab = await openTab(`/agents/${agent}/evaluations`, ADMIN_TOKEN);
    await tab.see('$0.033', tab.find('table', 'Side by side'));
    await tab.see('$0.00198 (1 of 2 runs)', tab.find('table', 'Revisions'));
    await tab.see('0.0945 to 0.905', tab.find('table', 'Scores'));
    await tab.open(`/runs/${run}`);
    for (const text of ['12,000 in, 300 out', '$0.00198', 'Said <b>so</b> in the chat']) await tab.see(text);
  });
});
