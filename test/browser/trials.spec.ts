import { expect, test } from '@jest/globals';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { until } from '../support/until.js';
import { agent, contains, withDraft } from '../trials/scene.js';
import { describeInChromium } from './tab.js';

const server = useServer();

/** Only the draft refunds, and only it says so. */
async function work() {
  const claim = (await server.admin.claimRun({ waitSeconds: 30 }))!;
  const held = { run: claim.id, lease: claim.lease };
  const sent = JSON.stringify({ order: 1001, note: `${'long '.repeat(1000)}the end` });
  const call = { id: '1', type: 'function', function: { name: 'refund', arguments: sent } };
  const step = claim.revision === 2 ? { tool_calls: [call] } : { content: 'I <b>cannot</b> help.' };
  await server.admin.recordSteps({ ...held, steps: [{ role: 'assistant', ...step }] });
  await server.admin.finishRun({ ...held, outcome: 'completed', output: claim.revision === 2 ? 'Done' : 'Sorry' });
}

describeInChromium('a trial', server, (openTab) => {
  test('is started from a release that needs one, shows both transcripts, and lets the release go', async () => {
    await withDraft(server.admin, { criteria: contains('Done'), tools: ['refund'] });
    await server.admin.changePolicy({ requireTrial: true });
    const tab = await openTab(`/agents/${agent}/revisions/2?activate=2`, ADMIN_TOKEN);
    await tab.see('requires a trial that passed');
    expect(await tab.find('button', 'Activate revision 2').isDisabled()).toBe(true);

    await tab.press('Try…');
    await tab.see('cannot simulate the writes of refund');
    await tab.type('More inputs', 'Order 1001');
    await tab.press('Start the trial');
    await tab.see('It waits for a worker');
    await work();
    await work();
    await tab.see('would call refund in 1 example where revision 1 does not');
    await tab.press('Compare the runs of example 1');
    await tab.see('I <b>cannot</b> help.', tab.find('region', 'Before: revision 1'));
    await tab.see(/^refund {"order":1001,.*…$/, tab.find('region', 'After: revision 2'));
    await tab.press(/^Show all/);
    await tab.see('the end"}');

    await tab.open(`/agents/${agent}/trials?activate=2`);
    await tab.see('Trial of 1 example against revision 1, started by admin and executed by admin');
    await until(async () => expect(await tab.find('button', 'Activate revision 2').isDisabled()).toBe(false));

    const config = { instructions: 'Refund less.' };
    const { id: proposal } = await server.admin.proposeForAgent({ agent, instruction: 'Too much.', config });
    await tab.open(`/agents/${agent}/proposals/${proposal}`);
    await tab.press('Try it on examples');
    await tab.type('More inputs', 'Order 1002');
    async function tryWith(name, text) {
      await tab.page.getByLabel('A file of examples').setInputFiles({ name, mimeType: '', buffer: Buffer.from(text) });
      await tab.press('Start the trial');
    }
    await tryWith('late.yaml', '- input: Order 1003\n- name: No input');
    await tab.see('late.yaml, line 2: Example 2');
    await tryWith('late.CSV', '\ufeffname;input;expected\r\nZürich;Order 1003;Done\r\n');
    await tab.see('It waits for a worker');
    const { id: trial, ...started } = (await server.admin.listTrials({})).items[1];
    expect(started).toMatchObject({ proposal, candidate: { revision: 3 } });
    expect((await server.admin.getTrialReport({ trial })).examples).toMatchObject([{ name: 'Zürich' }, {}]);
  });
});
