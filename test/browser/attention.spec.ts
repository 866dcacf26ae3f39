import { afterAll, expect, test } from '@jest/globals';
import { calls, model } from '../proposals/scene.js';
import { useCrm } from '../support/crm.js';
import { agent, CITES, eventually, JudgedAgent, times } from '../support/judged-agent.js';
import { ModelServer } from '../support/model-server.js';
import { ADMIN_TOKEN, useServer } from '../support/server.js';
import { describeInChromium } from './tab.js';

const models = await ModelServer.start();
afterAll(() => models.close());
const crm = useCrm({}, { models: { local: { api: 'openai-compatible', baseUrl: models.baseUrl } } });
const server = useServer({ config: crm.config });
const support = new JudgedAgent(() => server.admin);

describeInChromium('it says what is true', server, (openTab) => {
  test("a guard's rollback waits on the first page, and the rollback dialog shows each revision's rates", async () => {
    await support.create([CITES]);
    await support.judgedRuns(4);
    await support.change([CITES]);
    await support.judgedRuns(8, CITES);
    await support.change([CITES, { text: 'Is brief' }], true);
    await times(8, () => support.run('failed'));
    await eventually(
      () => server.admin.getGuard({ agent }),
      ({ status }) => status === 'rolled-back',
    );

    const tab = await openTab('/', ADMIN_TOKEN);
    await tab.see('The guard rolled back from revision 3 to revision 2');
    await tab.press(`Open: Rolled back, ${agent}`, 'link');
    await tab.press('Dismiss');
    await tab.see('It is off the list');
    expect((await server.admin.getAttention({})).items).toEqual([]);

    await server.admin.forkRevision({ agent, config: { instructions: 'Help less.' }, activate: true });
    await tab.see('Revision 4 active');
    await tab.open(`/agents/${agent}?activate=2`);
    const row = (revision: number) => tab.find('row', new RegExp(`^Revision ${revision}`));
    await tab.see('Last known good', row(2));
    await tab.see(/^100%$/, row(2));
    await tab.see('Was rolled back', row(3));
    await tab.type('Reason', 'Both were bad.');
    await tab.reach(tab.find('radio', 'Revision 2'));
    await tab.page.keyboard.press('ArrowDown');
    await tab.submit('Roll back to revision 1');
    expect((await server.events({ type: 'RevisionRolledBack' })).at(-1)).toMatchObject({
      entry: { data: { revision: 1, previous: 4 } },
      content: { note: { value: { reason: 'Both were bad.' } } },
    });
  });

  test('a derived criterion that would come back is not offered for removal, and the suggested name follows', async () => {
    const config = { instructions: 'Pay.\n\n## Success criteria\n- Pays once\n- Is quick' };
    await server.admin.createAgent({ name: agent, config });
    await server.admin.forkRevision({ agent, config: { ...config, model: 'large' } });
    const tab = await openTab(`/agents/${agent}/revisions/2`, ADMIN_TOKEN);
    await tab.press('Remove criterion 2');
    await tab.see('To have none, first take that section out');
    expect(await tab.find('button', 'Remove criterion 1').count()).toBe(0);
    await tab.press('Save');
    await tab.press('Activate…');
    await tab.replace('Description', 'Mine.');
    await server.admin.saveRevision({ agent, revision: 2, ifMatch: '3', config: { ...config, tools: ['Read'] } });
    await tab.press('I have read it');
    await tab.submit('Activate revision 2');
    expect(await server.admin.getActiveRevision({ agent })).toMatchObject({
      name: 'Change tools',
      description: 'Mine.',
    });
  });

  test("a proposal's model can be corrected, and under review Apply says that it only stages", async () => {
    await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
    await server.admin.changePolicy({ requireReview: true });
    const editor = await server.member('editor-1', 'editor');
    models.script({ status: 404 }, calls('ask', { question: 'Which orders?' }));
    const { id } = await editor.proposeForAgent({ agent, instruction: 'Less.', model: 'local:scirpted' });
    const tab = await openTab('/', ADMIN_TOKEN);
    await tab.see('A round of a proposal failed');
    await tab.press(`Open: Proposal, ${agent}`, 'link');
    await tab.press('Try again…');
    await tab.replace('Authoring model', model);
    await tab.submit('Try again');
    await tab.see('Which orders?');
    expect((await editor.getProposal({ proposal: id })).rounds.at(-1)).toMatchObject({ model });

    await editor.replyToProposal({ proposal: id, message: 'So.', config: { instructions: 'Pay less.' } });
    await tab.press('Apply…');
    await tab.see('revision 1 stays active for now');
    await tab.submit('Stage for review');
    await tab.press('Apply…');
    await tab.see('once it is approved');
    expect(await tab.find('button', 'Apply').isDisabled()).toBe(true);
    const reviewer = await server.member('ops-1', 'operator');
    const { hash } = await reviewer.getRevision({ agent, revision: 2 });
    await reviewer.approveRevision({ agent, revision: 2, hash });
    await tab.submit('Apply');
    expect(await editor.getAgent({ agent })).toMatchObject({ activeRevision: 2 });
  });

  test("a staging copy's wiring and its deploy dialog promise only what will happen", async () => {
    const { admin } = server;
    await admin.createQueue({ name: 'orders' });
    const config = { instructions: 'Pay.', queues: ['orders'] };
    await admin.createAgent({ name: agent, config });
    await admin.createStagingCopy({ agent, name: 'trial' });
    await admin.createTrigger({ agent: 'trial', kind: 'case', queue: 'orders', inDryRun: true });
    await admin.createSchedule({ agent: 'trial', cron: '0 9 * * *', timeZone: 'UTC' });
    const tab = await openTab('/agents/trial/wiring', ADMIN_TOKEN);
    await tab.see(/^Takes no cases$/);
    await tab.see(/^Never fires$/);
    expect(await tab.page.getByText(/takes cases in dry run|Add a schedule/).count()).toBe(0);
    await tab.press(`Deploy to ${agent}`);
    await tab.see('There is nothing to deploy');

    await admin.forkRevision({ agent, config: { ...config, model: 'large' }, activate: true });
    await admin.changePolicy({ requireReview: true });
    await tab.see('This copy is outdated');
    await tab.see('Once it is approved');
    expect(await tab.find('button', 'Deploy').isDisabled()).toBe(true);
    await admin.changePolicy({ requireReview: false });
    await tab.press('Replace revision 2 all the same', 'checkbox');
    await tab.submit('Deploy');
    expect(await admin.getAgent({ agent })).toMatchObject({ activeRevision: 3 });
  });
});
