import { afterAll, beforeEach, expect, test } from '@jest/globals';
import { calls, model, settled } from '../proposals/scene.js';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { ModelServer } from '../support/model-server.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const models = await ModelServer.start();
afterAll(() => models.close());
const crm = useCrm({}, { models: { local: { api: 'openai-compatible', baseUrl: models.baseUrl } } });
const server = useServer({ config: crm.config });
const agent = 'refunds';

describeInChromium('changes that come from elsewhere', server, (openTab) => {
  beforeEach(async () => {
    await server.admin.createQueue({ name: 'requests' });
    await server.admin.createAgent({ name: agent, config: { instructions: 'Refund it.', queues: ['requests'] } });
  });

  test("a half-typed reply outlasts a colleague's, and is cleared once it is sent", async () => {
    let endRound = () => {};
    const round = new Promise<void>((resolve) => (endRound = resolve));
    const asks = (question: string) => calls('ask', { question });
    models.script(asks('Which orders?'), () => round.then(() => asks('Up to what sum?')), asks('In euros?'));
    const { id: proposal } = await server.admin.proposeForAgent({ agent, instruction: 'Refund less.', model });
    const tab = await openTab(`/agents/${agent}/proposals/${proposal}`, ADMIN_TOKEN);
    await tab.type('Your answer', 'Up to');

    await (await server.member('ops-1', 'operator')).replyToProposal({ proposal, message: 'Small ones.' });
    await tab.see('can be sent when this round has ended');
    endRound();
    await tab.type('Your answer', ' 200.');
    await tab.press('Answer');
    await tab.see('In euros?');
    expect((await settled(server.admin, proposal)).rounds.at(-1)).toMatchObject({ message: 'Up to 200.' });
    expect(await tab.find('textbox', 'Your answer').inputValue()).toBe('');
  });

  test("an editor may stage a colleague's proposal, and goes on only with their own", async () => {
    const { token } = await server.admin.addMember({ name: 'editor-1', role: 'editor' });
    const config = { instructions: 'Refund less.' };
    const { id } = await server.admin.proposeForAgent({ agent, instruction: 'Too much.', config });
    const tab = await openTab(`/agents/${agent}/proposals/${id}`, token);
    await tab.see('Copy for a coding agent');
    const buttons = await tab.page.getByRole('main').getByRole('button').allTextContents();
    expect(buttons.map((text) => text.trim())).toEqual(['Copy for a coding agent', 'Stage as a draft', 'Try…']);

    models.script(calls('diagnose', { diagnosis: 'The order was late.' }));
    await tab.press('Proposals', 'link');
    await tab.press('Propose a change');
    await tab.type('What should change?', 'It is slow.');
    await tab.type('Authoring model', model);
    await tab.submit('Start revising');
    await tab.press('Accept');
    await tab.see('editor-1 accepted this');
  });

  test('a denied call is never made, and the run is told why', async () => {
    const config = { instructions: 'Refund it.', tools: ['crm.refund'], gates: ['crm.refund'] };
    await server.admin.forkRevision({ agent, config, activate: true });
    await server.admin.promoteAgent({ agent });
    const held = await HeldRun.of(server.admin.requestRun({ agent, claim: true }));
    const call = held.call('crm.refund', { order: 7 });
    const tab = await openTab('/approvals', ADMIN_TOKEN);
    await tab.press('Deny');
    await tab.type('Reason', 'Too large');
    await tab.submit('Deny');
    expect(JSON.stringify(await call)).toContain('Too large');
    expect(crm.calls('refund')).toEqual([]);
    await held.mcp.close();
  });

  test('a deploy to a live agent names the trigger that it ends, and takes the approval and the acknowledgment', async () => {
    await server.admin.promoteAgent({ agent });
    await server.admin.createTrigger({ agent, kind: 'case', queue: 'requests' });
    const tab = await openTab(`/agents/${agent}/wiring`, ADMIN_TOKEN);
    await tab.press('Make a copy');
    await tab.submit('Make the copy');

    const config = { instructions: 'Forget them.', tools: ['crm.delete_customer'] };
    await server.admin.changePolicy({ requireReview: true });
    const author = await server.member('ops-1', 'operator');
    await author.forkRevision({ agent: 'refunds-staging', config, activate: true });
    await tab.see('Revision 2 active');
    await tab.press('Deploy to refunds');
    await tab.see('The trigger on requests will be switched off');
    await tab.press('Approve');
    await tab.see('Revision 2 is approved');
    await tab.press(/^I accept that this agent may call crm.delete_customer/, 'checkbox');
    await tab.press('Guard this deployment', 'checkbox');
    await tab.submit('Deploy');
    await tab.see('so the guard cannot act on live runs');
    expect(await server.admin.getActiveRevision({ agent })).toMatchObject({ number: 2, config, approvedBy: 'admin' });
  });

  test('a promotion can be guarded, and says what its guard lacks', async () => {
    await server.admin.forkRevision({ agent, config: { instructions: 'Refund more.' }, activate: true });
    const tab = await openTab(`/agents/${agent}`, ADMIN_TOKEN);
    await tab.press('Promote');
    await tab.press('Guard this promotion', 'checkbox');
    await tab.submit('Go live');
    await tab.see('Revision 1 has no live runs to serve as a baseline');
    expect(await server.admin.getGuard({ agent })).toMatchObject({ status: 'watching', revision: 2, mode: 'live' });
  });
});
