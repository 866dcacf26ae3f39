import { afterAll, expect, test } from '@jest/globals';
import { calls, model, proposes } from '../proposals/scene.js';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { ModelServer } from '../support/model-server.js';
import { useServer } from '../support/server.js';
import { agent, completeRun } from './scene.js';
import { describeInChromium, type Tab } from './tab.js';

const models = await ModelServer.start();
afterAll(() => models.close());
const crm = useCrm({}, { models: { local: { api: 'openai-compatible', baseUrl: models.baseUrl } } });
const server = useServer({ config: crm.config });

async function create(tab: Tab) {
  await tab.press('New agent', 'link');
  await tab.type('Name', agent);
  await tab.type('Instructions', 'Refund the order, and cite its number.');
  for (const [field, item] of [
    ['Add a tool', 'crm.refund'],
    ['Add a gate', 'crm.refund'],
    ['Add a queue', 'requests'],
  ]) {
    await tab.type(field, item, 'combobox');
    await tab.page.keyboard.press('Enter');
  }
  await tab.press('Create the queue requests');
  await tab.press('Add a criterion');
  await tab.type('Criterion', 'Cites the order');
  await tab.reach(tab.find('combobox', 'Judged by'));
  await tab.page.keyboard.press('ArrowDown');
  await tab.type('Text', 'order');
  await tab.page.reload();
  await tab.see('Refund the order, and cite its number.');
  expect((await server.admin.listAgents()).items).toEqual([]);
  await tab.press('Deploy as dry run');
  await tab.see('Revision 1 active');

  await tab.press('Promote');
  await tab.press('Go live');
  await tab.dialogClosed();
  await tab.press('Wiring', 'link');
  await tab.press('Add a trigger');
  await tab.press('Add');
  await tab.see('Cases from requests');
}

async function draftAndTest(tab: Tab) {
  await tab.press('Builder', 'link');
  await tab.press('New draft');
  await tab.see('Nothing here reaches production');
  await tab.type('Instructions', ' Be brief.');
  await tab.press('Remove requests');
  await tab.see('Unsaved edits, kept for you');
  await tab.page.evaluate('localStorage.clear()');
  await tab.page.reload();
  await tab.see('cite its number. Be brief.');
  await tab.press('Save');
  await tab.see('Saved as version 2');

  await tab.press('Test');
  await tab.type('Input', '{"order": 7}');
  await tab.press('JSON');
  await tab.press('Start the test');
  await tab.see('Queued');
  const claim = (await server.admin.claimRun())!;
  expect(claim).toMatchObject({ source: 'test', revision: 2, version: 2, input: { order: 7 } });
  await server.admin.finishRun({ run: claim.id, lease: claim.lease, outcome: 'completed', output: 'Tried order 7.' });
  await tab.see('Tried order 7.');
}

async function activateAndRollBack(tab: Tab, watcher: Tab) {
  await tab.press('Activate…');
  await tab.see('The trigger on requests will be switched off');
  await tab.see('Be brief.', tab.page.locator('ins'));
  await tab.type('Name', ', briefly');
  await tab.press('Activate revision 2');
  await watcher.see('Revision 2 active');
  await tab.press('See the trigger', 'link');
  await tab.see('switched off because revision 2 does not consume requests');

  await tab.press('Evaluations', 'link');
  await tab.see('has too few runs yet');
  await Promise.all(Array.from({ length: 12 }, (_, index) => completeRun(server.admin, index, false)));
  await tab.see('Revision 2 is doing worse than revision 1');

  await tab.press('Roll back');
  await tab.see('Last known good');
  await tab.press('Roll back to revision 1');
  await watcher.see('Revision 1 active');
  await tab.press('Wiring', 'link');
  await tab.press('Enable');
  await tab.see('The trigger is on');
  expect((await server.admin.listTriggers({ agent })).items).toMatchObject([{ enabled: true }]);
}

async function reviseFromRun(tab: Tab, watcher: Tab) {
  const run = await completeRun(server.admin, 99, false);
  await tab.open(`/agents/${agent}/runs`);
  await tab.see('Issues');
  await tab.press(run.slice(-8), 'link');
  models.script(
    calls('ask', { question: 'In every reply?' }),
    proposes({ set: { instructions: 'Always cite the order.' } }),
  );
  await tab.press('Revise from this run');
  await tab.type('What should change?', 'It left the number out.');
  await tab.type('Authoring model', model);
  await tab.press('Start revising');
  await tab.see('In every reply?');
  await tab.type('Your answer', 'Yes.');
  await tab.press('Answer');
  await tab.see('Always cite the order.', tab.page.locator('ins'));
  await tab.press('Apply…');
  await tab.press('Apply');
  await watcher.see('Revision 3 active');
  await tab.press('Restore…');
  await tab.press('Restore');
  await tab.see('ops-1 restored revision 1');
  await watcher.see('Revision 1 active');
}

async function approveWrite(tab: Tab) {
  const held = await HeldRun.of(server.admin.requestRun({ agent, claim: true }));
  const call = held.call('crm.refund', { order: 7 });
  await tab.press('Approvals 1', 'link');
  await tab.see('"order": 7');
  expect(crm.calls('refund')).toEqual([]);
  await tab.press('Approve');
  expect(await call).toMatchObject({ status: 'succeeded' });
  expect(crm.calls('refund')).toMatchObject([{ input: { order: 7 } }]);
  await tab.open(`/runs/${held.id}`);
  await tab.see('Real write');
  await held.mcp.close();
}

async function lookBack(tab: Tab) {
  await tab.open(`/agents/${agent}/history`);
  await tab.see('Revision 1 is active');
  const slider = tab.find('slider', 'As of event');
  await tab.reach(slider);
  while (!(await slider.getAttribute('aria-valuetext'))!.includes('Switched off the trigger'))
    await tab.page.keyboard.press('ArrowLeft');
  await tab.see('Revision 2 was active');
  await tab.see('requests (off)');
  await tab.see('cite its number. Be brief.');
}

describeInChromium('the whole loop', server, (openTab) => {
  test('goes by keyboard alone, while an editor, who may not read the log, follows in another tab', async () => {
    const { token } = await server.admin.addMember({ name: 'ops-1', role: 'operator' });
    const tab = await openTab('/');
    await tab.type('Token', token);
    await tab.page.keyboard.press('Enter');
    await create(tab);
    await Promise.all(Array.from({ length: 12 }, (_, index) => completeRun(server.admin, index, true)));

    const editor = await server.admin.addMember({ name: 'editor-1', role: 'editor' });
    const watcher = await openTab(`/agents/${agent}`, editor.token);
    await watcher.see('Revision 1 active');
    await draftAndTest(tab);
    await activateAndRollBack(tab, watcher);
    await reviseFromRun(tab, watcher);
    await approveWrite(tab);
    await lookBack(tab);
  }, 400_000);
});
