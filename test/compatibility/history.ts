// A short history with every type of event. A new type needs a step here.
import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { askedApproval, eventually, HeldRun } from '../support/gateway.js';
import { delivery } from '../support/webhook.js';
import { erasures } from './erasures.js';
import { scores } from './scores.js';
import { reports } from './reports.js';
import { rollouts } from './rollouts.js';
import { signIn } from './sign-in.js';
import { MINUTE, model, type Stage } from './stage.js';
import { subscriptions } from './subscriptions.js';
import { traces } from './traces.js';
import { trials } from './trials.js';
import { variables } from './variables.js';

async function access({ server: { admin } }: Stage) {
  const member = 'ops-1';
  await admin.createWorkspace({ name: 'finance' });
  await admin.addMember({ name: member, role: 'editor' });
  await admin.changeMember({ member, role: 'operator' });
  await admin.revokeToken({ member, id: (await admin.issueToken({ member })).id });
  await admin.removeMember({ member });
}

async function revisions(stage: Stage) {
  const { admin } = stage.server;
  const reviewer = await stage.server.member('ops-2', 'operator');
  const { id: file } = await admin.uploadFile({ content: Buffer.from('Rates') });
  const agent = await stage.agent('invoices', { files: [{ name: 'rates.txt', file }] });
  const config = { instructions: 'Zahle 5 € ✓\0' };
  const draft = { agent, revision: (await admin.forkRevision({ agent })).number };
  await admin.putEdits({ ...draft, config });
  await admin.discardEdits(draft);
  const { hash } = await admin.saveRevision({ ...draft, config, ifMatch: '1' });
  await admin.changePolicy({ requireReview: true });
  await reviewer.approveRevision({ ...draft, hash });
  await admin.activateRevision({ ...draft, description: 'Pays less' }, { idempotencyKey: 'first' });
  await admin.activateRevision(draft, { idempotencyKey: 'second' });
  await admin.changePolicy({ requireReview: false });
  await admin.rollBack({ agent, reason: 'Paid too little' });

  await admin.createStagingCopy({ agent, name: 'invoices-staging' });
  const provenance = { commit: 'a'.repeat(40), date: '2026-01-01T00:00:00Z', subject: 'Pay sooner' };
  const sooner = { agent: 'invoices-staging', config: { instructions: 'Pay sooner.' } };
  const imported = await admin.importCommit({ ...sooner, provenance, import: randomUUID() });
  await admin.activateRevision({ agent: sooner.agent, revision: imported.revision.number });
  await admin.deployStagingCopy({ agent: sooner.agent });
}

async function tools(stage: Stage) {
  const { admin } = stage.server;
  const credential = { member: 'admin', connector: 'crm' };
  const agent = await stage.agent('refunds', { tools: ['crm.refund', 'crm.delete_customer'], gates: ['crm.refund'] });
  await admin.setCredential({ ...credential, secret: 'a-made-up-token' });
  await admin.setRunAs({ agent, member: 'admin' });
  await admin.changeSettings({ agent, recordFixtures: true });
  await admin.acknowledgeTools({ agent, tools: ['crm.delete_customer'] });
  await admin.promoteAgent({ agent });

  const run = await HeldRun.of(admin.requestRun({ agent, claim: true, leaseSeconds: 60 }));
  await admin.recordSteps({ ...run.report, steps: [{ role: 'assistant', content: 'Refunding.' }], credits: 0.5 });
  await stage.server.pass(40_000);
  await admin.heartbeat(run.report);
  async function gated(input: object, decide: (approval: string) => Promise<unknown>, key?: string) {
    const call = run.call('crm.refund', input, { key });
    await decide(await askedApproval(admin, run.id));
    return call;
  }
  const { id: call } = await gated({ behave: 'die' }, (approval) => admin.approveCall({ approval }));
  await admin.settleWrite({ call: call!, outcome: 'failed' });
  await gated({ order: 8 }, (approval) => admin.denyCall({ approval, reason: 'Too large' }));

  const hangUp = new AbortController();
  const unheard = run.call('crm.delete_customer', { behave: 'wait' }, { signal: hangUp.signal }).catch(() => {});
  await stage.logged('ToolCalled', (await stage.server.events({ type: 'ToolCalled' })).length + 1);
  hangUp.abort();
  await unheard;
  await run.mcp.close();
  const again = await HeldRun.of(run.claim);
  stage.crm.signal('release');
  await stage.logged('ToolCallFinished', 2);
  await again.call('crm.delete_customer', { behave: 'wait' });

  const voided = again.call('crm.refund', { order: 9 }).catch(() => {});
  await askedApproval(admin, run.id);
  await admin.stopAgent({ agent });
  await voided;
  await again.mcp.close();
  await admin.resumeAgent({ agent });
  await admin.returnToDryRun({ agent });
  await admin.removeCredential(credential);
}

async function cases(stage: Stage) {
  const { admin } = stage.server;
  const [queue, other] = ['inbox', 'disputes'];
  for (const name of [queue, other]) await admin.createQueue({ name });
  const agent = await stage.agent('sorter', { queues: [queue] });
  const { id: trigger } = await admin.createTrigger({ agent, kind: 'case', queue });
  await admin.changeTrigger({ agent, trigger, inDryRun: true, ifMatch: '1' });
  const { id } = await admin.addCase({ queue, input: 'A letter' });
  async function handle(then?: { postponeSeconds: number } | { handTo: string }) {
    const { id: run, lease } = (await admin.claimRun({ agents: [agent] }))!;
    await admin.finishRun({ run, lease, outcome: 'completed', case: then });
  }
  await handle({ postponeSeconds: 1 });
  await stage.server.pass(1000);
  await admin.interruptRun({ run: (await admin.claimRun({ agents: [agent] }))!.id });
  await admin.reopenCase({ queue, case: id });
  await handle();
  await admin.reopenCase({ queue, case: id });
  await handle({ handTo: other });
  const [{ entry }] = await stage.server.events({ type: 'CaseAdded' });
  await admin.eraseContent({ positions: [entry.position], reason: 'The customer asked' });
}

async function wiring(stage: Stage) {
  const { server } = stage;
  const { admin } = server;
  const agent = await stage.agent('reports');
  const webhook = await admin.createTrigger({ agent, kind: 'webhook' });
  const { run } = await admin.deliverWebhook(delivery(webhook, 'first', '{"order":7}', server.clock.now()));
  const trigger = { agent, trigger: webhook.id };
  for (const step of [admin.rotateSecret, admin.disableTrigger, admin.enableTrigger, admin.removeTrigger])
    await step(trigger);

  const { id: schedule } = await admin.createSchedule({ agent, cron: '@daily' });
  await admin.changeSchedule({ agent, schedule, cron: '* * * * *', ifMatch: '1' });
  await server.stop();
  server.clock.jump(5 * MINUTE);
  await server.start();
  await stage.logged('TickFired');
  await server.pass(MINUTE);
  await server.stop();
  server.clock.jump(-10 * MINUTE);
  await server.start();
  await stage.logged('ClockSetBack');
  await server.pass(0);
  await admin.removeSchedule({ agent, schedule });
  await admin.interruptRun({ run });
  await server.pass(10 * MINUTE);
}

async function alerts(stage: Stage) {
  const { admin } = stage.server;
  const agent = 'reports';
  await admin.setAlertRecipients({ agent, endpoint: 'desk' });
  await stage.finishedRun(agent, 'failed');
  await stage.logged('AlertSent');
  stage.deskStatus = 500;
  await stage.finishedRun(agent, 'failed');
  await stage.logged('AlertAttemptFailed');
  await admin.setAlertRecipients({ agent, endpoint: null });
  await stage.server.pass(MINUTE);
}

async function evaluations(stage: Stage) {
  const { admin } = stage.server;
  const criteria = [{ text: 'Is polite', judge: model }];
  const agent = await stage.agent('support', { criteria });
  stage.provider.otherwise = { status: 401 };
  const run = await stage.finishedRun(agent, 'completed');
  await stage.logged('JudgingFailed');
  await admin.retryJudging({ run });
  await stage.logged('JudgingFailed', 2);
  const [{ id: criterion }] = (await admin.getActiveRevision({ agent })).config!.criteria!;
  await admin.evaluateRun({ run, verdicts: [{ criterion: criterion!, passed: true }] });

  await admin.forkRevision({ agent, config: { instructions: 'Be kind.', criteria }, activate: true, guard: true });
  await stage.finishedRun(agent, 'completed');
  await stage.logged('JudgingFailed', 3);
  await stage.server.pass(11 * MINUTE);
  await stage.logged('GuardPassedOver');
  await admin.disarmGuard({ agent });

  const draft = { agent: 'reports', revision: (await admin.forkRevision({ agent: 'reports' })).number };
  await admin.deriveCriteria({ ...draft, model });
  await stage.logged('CriteriaDerivationFailed');
  stage.provider.script({ object: { criteria: [{ text: 'Names the period', severity: 'low' }] } });
  await admin.deriveCriteria({ ...draft, model });
  await stage.logged('CriteriaDerived');
  await admin.abandonDraft(draft);
}

async function guardedRollback(stage: Stage) {
  const { admin } = stage.server;
  const agent = await stage.agent('guesser');
  for (let run = 0; run < 8; run++) await stage.finishedRun(agent, 'completed');
  await admin.forkRevision({ agent, config: { instructions: 'Guess.' }, activate: true, guard: true });
  for (let run = 0; run < 8; run++) await stage.finishedRun(agent, 'failed');
  await eventually(async () => (await admin.getGuard({ agent })).needsAttention);
  await admin.dismissGuard({ agent });
}

async function proposals(stage: Stage) {
  const { admin } = stage.server;
  const change = { agent: 'reports', instruction: 'It is too long.' };
  const { id: proposal } = await admin.proposeForAgent({ ...change, config: { instructions: 'Be brief.' } });
  for (const step of [admin.stageProposal, admin.applyProposal, admin.restoreProposal]) await step({ proposal });
  const unwanted = await admin.proposeForAgent({ ...change, config: { instructions: 'Say nothing.' } });
  await admin.discardProposal({ proposal: unwanted.id });
  stage.provider.script({ toolCalls: [{ name: 'diagnose', input: { diagnosis: 'The input was long.' } }] });
  const diagnosed = await admin.proposeForAgent({ ...change, model });
  await stage.logged('ProposalRoundEnded', 3);
  await admin.acceptDiagnosis({ proposal: diagnosed.id });
}

async function operations(stage: Stage) {
  const models = { local: { api: 'openai-compatible', baseUrl: stage.provider.baseUrl } };
  writeFileSync(stage.crm.config, JSON.stringify({ serve: { judge: model }, models }));
  await stage.server.restart({ restored: 'The disk failed' });
  await stage.logged('ConnectorRemoved');
  await stage.logged('DefaultJudgeChanged');
  await stage.server.admin.changeOrigin();
}

export const HISTORY = [
  access,
  revisions,
  tools,
  cases,
  wiring,
  alerts,
  subscriptions,
  evaluations,
  scores,
  erasures,
  guardedRollback,
  proposals,
  traces,
  reports,
  trials,
  variables,
  rollouts,
  signIn,
  operations,
];
