// Stories that write, mostly to agents of their own. `name` is new each time that one is told.
import { randomBytes, randomUUID } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { LIMITS } from '#libs/configuration/limits';
import { until } from '../../support/until.js';
import { configuration } from '../harness/history.js';
import { scaled } from '../harness/settings.js';
import { exportedSpans, TRACED } from '../harness/spans.js';
import { criteria, examples, PAID, prose, report, times, transcript } from './inputs.js';
import { reportAll, wordyConfig } from './layers.js';
import { callTool } from './protocols.js';

/** From a draft to production and back, by every road. `config` gives a different one for each number. */
async function change(api, { client }, agent, config) {
  await api.createAgent({ name: agent, config: config(0) });
  const draft = { agent, revision: (await api.forkRevision({ agent })).number };
  await api.putEdits({ ...draft, config: config(1) });
  await api.getEdits(draft);
  await api.discardEdits(draft);
  await api.saveRevision({ ...draft, config: config(1), ifMatch: '1' });
  await api.pushAgentFile({ agent, config: { ...config(2), title: 'Pushed' }, activate: true });
  await api.rebaseDraft({ ...draft, keep: 'mine' });
  await api.activateRevision({ ...draft, guard: true });
  await api.disarmGuard({ agent });
  await api.rollBack({ agent });
  const provenance = { commit: randomBytes(20).toString('hex'), date: '2026-01-01T00:00:00Z', subject: 'Change it' };
  await api.importCommit({ agent, config: config(3), provenance, import: randomUUID() });
  await api.listCommits({ agent });

  const copy = `${agent}-staging`;
  await api.createStagingCopy({ agent, name: copy });
  await api.listStagingCopies({ agent });
  await client.forkRevision({ agent: copy, config: config(4), activate: true });
  await api.previewDeploy({ agent: copy });
  await api.deployStagingCopy({ agent: copy });

  const { id: proposal } = await api.proposeForAgent({ agent, instruction: 'Mend it.', config: config(5) });
  await api.replyToProposal({ proposal, message: 'And more.', config: config(6) });
  await api.stageProposal({ proposal });
  await api.applyProposal({ proposal });
  await api.restoreProposal({ proposal });
}

async function rollOut(api, { client }, agent) {
  const fork = async (number) => (await client.forkRevision({ agent, config: configuration(number) })).number;
  await client.createAgent({ name: agent, config: configuration() });
  await api.abandonDraft({ agent, revision: await fork(1) });
  const { token } = await client.addMember({ name: agent, role: 'operator' });
  const draft = { agent, revision: await fork(2) };
  await api.approveRevision({ ...draft, hash: (await client.getRevision(draft)).hash }, { token });
  await api.startRollout(draft);
  await api.advanceRollout({ agent });
  await api.completeRollout({ agent });
  await client.startRollout({ agent, revision: await fork(3) });
  await api.stopRollout({ agent });
  for (const command of ['promoteAgent', 'returnToDryRun', 'pauseAgent', 'resumeAgent', 'stopAgent'])
    await api[command]({ agent });
  await api.changeSettings({ agent, concurrency: 4 });
  await api.setAlertRecipients({ agent });
  await api.getAlertRecipients({ agent });
  await api.listAlerts({ agent });
  await api.getChannels();
  await api.listSubscriptions();
}

async function work(api, { client }, agent, steps) {
  await client.createAgent({ name: agent, config: { ...configuration(), criteria: [PAID] } });
  await api.requestRun({ agent, input: steps[0] });
  const { id: run, lease } = await api.claimRun({ agents: [agent] });
  await api.heartbeat({ run, lease });
  await api.recordSteps({ run, lease, steps });
  await api.finishRun({ run, lease, outcome: 'completed', output: steps[0] });
  await api.reportRuns({ runs: [report(agent, 1, 0, { steps })] });
  await api.interruptRun({ run: (await api.requestTestRun({ agent, revision: 1, replayOf: run })).id });
  const { id: proposal } = await api.proposeFromRun({ run, instruction: 'Mend it.', config: configuration(1) });
  await api.getProposalPrompt({ proposal });
  await api.cancelTrial({ trial: (await api.tryProposal({ proposal, execute: true })).id });
  await api.discardProposal({ proposal });
  await api.eraseContent({ run, reason: 'They asked' });
}

async function wire(api, { client }, agent) {
  const queue = agent;
  await api.createQueue({ name: queue });
  await client.createAgent({ name: agent, config: { ...configuration(), queues: [queue] } });
  const schedule = { agent, schedule: (await api.createSchedule({ agent, cron: '0 3 1 1 *' })).id };
  await api.changeSchedule({ ...schedule, cron: '0 4 1 1 *', ifMatch: '1' });
  for (const command of ['getSchedule', 'disableSchedule', 'enableSchedule', 'removeSchedule'])
    await api[command](schedule);

  const { id, secret } = await api.createTrigger({ agent, kind: 'webhook' });
  const [content, now] = [Buffer.from(JSON.stringify(transcript(scaled(300), 1200))), new Date()];
  const { run } = await api.deliverWebhook({
    trigger: id,
    content,
    'webhook-id': agent,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': new Webhook(secret).sign(agent, now, content),
  });
  await client.interruptRun({ run });
  await api.changeTrigger({ agent, trigger: id, tags: ['new'], ifMatch: '1' });
  for (const command of ['rotateSecret', 'disableTrigger', 'enableTrigger', 'removeTrigger'])
    await api[command]({ agent, trigger: id });

  await client.createTrigger({ agent, kind: 'case', queue, inDryRun: true });
  const added = await api.addCase({ queue, input: prose(0, 300) });
  const handle = async () => {
    const { id: run, lease } = await api.claimRun({ agents: [agent] });
    await client.finishRun({ run, lease, outcome: 'completed' });
  };
  await handle();
  await api.reopenCase({ queue, case: added.id });
  await handle();
  await client.forkRevision({ agent, config: configuration(1), activate: true });
  await api.reopenHandledCases({ agent, revision: 1 });
}

async function useTools(api, { client }, agent) {
  const config = { ...configuration(), tools: ['shop.find_order', 'shop.refund'], gates: ['shop.find_order'] };
  await client.createAgent({ name: agent, config });
  await api.refreshConnector({ connector: 'shop' });
  await api.acknowledgeTools({ agent, tools: ['shop.refund'] });
  await api.setRunAs({ agent, member: 'admin' });
  await client.promoteAgent({ agent });
  const { id: run, lease, gateway } = await client.requestRun({ agent, claim: true });
  await api.listMcpTools(gateway);
  await api.callTool(gateway, 'shop.refund', { order: 2001 }, true);
  for (const decide of [api.approveCall, api.denyCall]) {
    // A call that is denied answers with an error.
    const call = callTool(gateway, 'shop.find_order', { order: 2001 }).catch(() => {});
    const approval = await until(async () => (await client.listApprovals({ run, status: 'pending' })).items[0].id);
    await api.getApproval({ approval });
    await decide({ approval });
    await call;
  }
  await client.finishRun({ run, lease, outcome: 'completed' });
}

async function admit(api, { client, made }, member) {
  await api.createWorkspace({ name: member });
  await api.addMember({ name: member, role: 'editor', agents: made.crowd.agents.slice(0, LIMITS.listItems) });
  await api.changeMember({ member, role: 'operator' });
  await api.revokeToken({ member, id: (await api.issueToken({ member })).id });
  await api.listTokens({ member });
  await api.listCredentials({ member });
  await api.removeMember({ member });
  await api.getPolicy();
  await api.changePolicy({ requireTool: true });
  await client.changePolicy({ requireTool: false });
}

export const WRITING = {
  'a change': (api, side, name) => change(api, side, name, configuration),
  'a change of the longest instructions': (api, side, name) => change(api, side, name, wordyConfig),
  'a change with hundreds of criteria': (api, side, name) =>
    change(api, side, name, (number) => ({ ...configuration(), criteria: criteria(scaled(300) + number) })),
  'a rollout': rollOut,
  'a run': (api, side, name) => work(api, side, name, transcript(9, 200)),
  'a run of 1,000 steps': (api, side, name) => work(api, side, name, transcript(scaled(1000), 1500)),
  'schedules, webhooks and cases': wire,
  'the gateway': useTools,
  'a member': admit,

  'the largest file': (api) => api.uploadFile({ content: randomBytes(scaled(LIMITS.fileBytes)) }),

  async 'thousands of revisions'(api, { made: { veteran } }, name) {
    const { agent } = veteran;
    const { config, number: replaces } = await api.getActiveRevision({ agent });
    await api.pushAgentFile({ agent, config: { ...config, title: name }, activate: true, replaces, guard: true });
    await api.rollBack({ agent });
  },

  async 'hundreds of criteria'(api, { client, made: { strict } }) {
    const [run] = await reportAll(client, [report(strict.agent, 2, 0)]);
    const { criteria: open } = await client.getRunEvaluation({ run });
    await api.evaluateRun({ run, verdicts: open.map(({ id }) => ({ criterion: id, passed: true })) });
    await api.scoreRun({ run, name: 'score-1', value: 1 });
  },

  async 'many examples'(api, { client }, agent) {
    await client.createAgent({ name: agent, config: configuration() });
    const draft = { agent, revision: (await client.forkRevision({ agent, config: configuration(1) })).number };
    const { id: trial } = await api.startTrial({ ...draft, examples: examples(scaled(1000)), execute: true });
    await api.claimTrialRun({ trial });
    await api.cancelTrial({ trial });
  },

  async 'a long conversation'(api, { client }, agent) {
    await client.createAgent({ name: agent, config: configuration() });
    const turn = (index) => report(agent, 1, index, { user: agent, conversation: agent, steps: transcript(6, 200) });
    await api.reportRuns({ runs: times(scaled(300), turn) });
    const draft = { agent, revision: (await client.forkRevision({ agent, config: configuration(1) })).number };
    await api.cancelTrial({ trial: (await api.startTrial({ ...draft, last: scaled(300), execute: true })).id });
    await api.eraseContent({ user: agent, reason: 'They asked' });
  },

  async 'a batch of spans'(api, { client }) {
    await client.pushAgentFile({ agent: TRACED.agent, config: configuration() });
    await api.exportSpans(exportedSpans());
  },
};
