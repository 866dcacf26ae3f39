// Stories that only read. Each gets a timed client, and a side: its untimed `client`, and what the layers `made`.
import { agentName } from '../harness/history.js';
import { DAY } from './layers.js';

const latest = { order: 'desc' };
const longest = { limit: 1000 };

/** What the console and the command line ask about any agent. */
async function readAgent(api, { client }, agent) {
  const { activeRevision: revision } = await api.getAgent({ agent });
  const { time: until } = await client.getMoment();
  const { createdAt: since } = await client.getRevision({ agent, revision: 1 });
  const window = { since: new Date(Date.parse(since) + 2000).toISOString(), until };
  await api.getActiveRevision({ agent });
  await api.getRelease({ agent });
  await api.listRevisions({ agent, ...latest });
  await api.listRevisions({ agent, state: 'draft' });
  await api.getRevision({ agent, revision });
  await api.getReview({ agent, revision });
  await api.listVersions({ agent, revision });
  await api.getVersion({ agent, revision, version: 1 });
  await api.diffRevision({ agent, revision: 1 });
  await api.previewActivation({ agent, revision: 1 });
  await api.listRollbackTargets({ agent });
  await api.getBlame({ agent });
  await api.getAftermath({ agent });
  await api.getEvaluations({ agent, revision });
  await api.getEvaluations({ agent, revision, ...window });
  await api.listEvaluations({ agent, ...latest });
  await api.listEvaluations({ agent, ...latest, ...window });
  await api.getEvaluationSeries({ agent });
  await api.getEvaluationSeries({ agent, buckets: 200 });
  await api.compareRevisions({ agent, base: 1, candidate: 2 });
  await api.compareRevisions({ agent, base: 1, candidate: 2, ...window });
  await api.getPostmortem({ agent, revision });
  await api.getPostmortemMarkdown({ agent, revision });
  await api.getPostmortemHtml({ agent, revision });
  await api.listRuns({ agent, ...latest });
  await api.listRuns({ agent, issues: 'any', ...latest });
  await api.listEvents({ agent, ...latest });
  await api.listEvents({ agent, only: 'changes', ...latest });
}

async function readRun(api, run) {
  await api.getRun({ run });
  await api.listSteps({ run });
  await api.listSteps({ run, ...longest });
  await api.listCalls({ run });
  await api.getRunEvaluation({ run });
  await api.listEvents({ run });
}

export const READING = {
  'an agent of the history': (api, side) => readAgent(api, side, agentName(7)),

  async 'thousands of revisions'(api, side) {
    const { agent, revisions } = side.made.veteran;
    await readAgent(api, side, agent);
    await api.getKnownGood({ agent });
    await api.listRevisions({ agent, ...longest });
    await api.getPostmortem({
      agent,
      since: (await side.client.getRevision({ agent, revision: Math.max(1, revisions - 150) })).createdAt,
    });
  },

  async 'the longest instructions'(api, side) {
    const { agent, draft, rewrite, proposal } = side.made.wordy;
    await readAgent(api, side, agent);
    await api.getPostmortem({ agent });
    await api.getProposal({ proposal });
    await api.previewApply({ proposal });
    await api.getProposalPrompt({ proposal });
    await api.previewActivation({ agent, revision: draft });
    await api.diffRevision({ agent, revision: rewrite, base: 1 });
  },

  async 'hundreds of criteria'(api, side) {
    const { agent, run } = side.made.strict;
    await readAgent(api, side, agent);
    await api.getGuard({ agent });
    const { criteria } = await api.getRunEvaluation({ run });
    await api.listRuns({ criterion: criteria.map(({ id }) => id).join(), ...latest });
  },

  async 'a long conversation'(api, side) {
    const { agent, revision, conversation, user, tag, run } = side.made.chat;
    await readAgent(api, side, agent);
    await readRun(api, run);
    const { finishedAt: early } = await side.client.getRun({ run });
    const filters = [
      { conversation },
      { user },
      { tag },
      { traceId: 'none' },
      { endedSince: early },
      { endedUntil: early },
    ];
    for (const filter of filters) await api.listRuns({ ...filter, ...latest });
    await api.listRuns({ conversation, tag: 'tag 1' });
    await api.listRuns({ user, status: 'interrupted' });
    await api.listRuns({ tag, tool: 'shop.refund' });
    const { items } = await api.listRuns({ conversation, ...longest });
    await api.findRunsWithIssues({
      among: items
        .slice(0, 100)
        .map(({ id }) => id)
        .join(),
    });
    for (const filter of [
      {},
      { tool: 'book_flight' },
      { tool: 'shop.refund', ...latest },
      { issues: 'any' },
      { since: early },
    ])
      await api.getRecall({ agent, revision, ...filter });
  },

  async 'runs reported late'(api, { made }) {
    const { agent } = made.late;
    const [since, until] = [1, 5].map((days) => new Date(Date.now() - days * DAY).toISOString());
    await api.listRuns({ endedSince: since, ...latest });
    await api.listRuns({ agent, endedSince: since });
    await api.listRuns({ endedUntil: until, ...latest });
    await api.listRuns({ endedUntil: until, tag: 'tag 7', ...latest });
    await api.getRecall({ agent, revision: 1, since });
    await api.getRecall({ agent, revision: 1, until });
    await api.getEvaluations({ agent, revision: 1, until });
    await api.getEvaluationSeries({ agent, buckets: 200 });
    await api.getPostmortem({ agent, since: until });
  },

  'thousands of steps': (api, { made }) => readRun(api, made.bulky.longRun),
  'the largest steps': (api, { made }) => readRun(api, made.bulky.heavyRun),

  async 'the largest file'(api, { client, made }) {
    await api.downloadFile({ file: made.bulky.file });
    const [{ entry }] = (await client.listEvents({ type: 'FileStored', content: false, limit: 1 })).items;
    await api.searchContent({ text: 'nowhere to be found', ignoreCase: true, cursor: String(entry.position - 1) });
  },

  async 'many agents'(api, { client }) {
    const { time: until } = await client.getMoment();
    await api.listAgents();
    await api.listAgents(longest);
    await api.listAgents({ tool: 'shop.refund' });
    await api.listAgents({ model: 'openai:none' });
    await api.listActiveEvaluations(longest);
    await api.listActiveEvaluations({ since: '2020-01-01T00:00:00Z', until });
    await api.getAttention();
    await api.listAllTriggers();
    await api.listAllTriggers({ disabled: 'requested' });
    await api.listProposals(latest);
    await api.listMembers(longest);
    await api.listPeople();
    await api.listWorkspaces();
  },

  async 'a token for many agents'(api, { made }) {
    const scoped = { token: made.crowd.scopedToken };
    for (const name of ['getMe', 'listAgents', 'getAttention', 'listActiveEvaluations', 'listAllTriggers'])
      await api[name]({}, scoped);
    for (const name of ['listRuns', 'listEvents', 'listProposals', 'listTrials', 'listWrites', 'listApprovals'])
      await api[name](latest, scoped);
    await api.listRuns({ status: 'failed', ...latest }, scoped);
  },

  async 'thousands of cases'(api, { made }) {
    const { agent, queue, trigger, run, case: id } = made.desk;
    await api.listQueues();
    await api.getQueue({ queue });
    await api.listCases({ queue, status: 'pending', ...latest });
    await api.getCase({ queue, case: id });
    await api.previewReopenCase({ queue, case: id });
    await api.previewReopenHandledCases({ agent, revision: 1 });
    await api.previewActivation({ agent, revision: 1 });
    await api.listSchedules({ agent });
    await api.previewSchedule({ cron: '*/5 9-17 * * 1-5', timeZone: 'Europe/Zurich', count: 1000 });
    await api.listTriggers({ agent });
    await api.getTrigger({ agent, trigger });
    await api.listWrites({ agent, ...latest });
    await api.getWrite({ call: (await api.listCalls({ run })).items[0].id });
    await api.getRecall({ agent, revision: 1, tool: 'shop.refund' });
    await api.getPostmortem({ agent });
    await api.listTools();
    await api.listConnectors();
  },

  async 'many examples'(api, { made }) {
    const { agent, revision, trial } = made.tried;
    await api.listTrials({ agent });
    await api.getTrial({ trial });
    await api.getTrialReport({ trial });
    await api.getReview({ agent, revision });
    await api.getRelease({ agent });
    await api.getRollout({ agent });
    await api.getRolloutSeries({ agent });
    await api.getPostmortem({ agent });
  },

  async 'the whole log'(api, { client }) {
    const { position } = await api.getMoment();
    const [size, middle] = [position + 1, position >> 1];
    const { time } = await client.getMoment({ asOf: middle });
    await api.getMoment({ asOf: time });
    for (const filter of [
      {},
      { status: 'failed' },
      { until: time },
      { endedUntil: time },
      { endedSince: time, endedUntil: time },
      { status: 'running', asOf: middle },
    ])
      await api.listRuns({ ...filter, ...latest });
    await api.listRuns({ endedSince: time });
    await api.listRuns({ endedUntil: '2020-01-01T00:00:00Z' });
    await api.listAgents({ asOf: middle });
    await api.getAttention({ asOf: middle });
    await api.listEvents({ after: 1000, ...longest });
    await api.listEvents({ after: middle, content: false, ...longest });
    await api.listEvents({ only: 'changes', ...latest });
    await api.listEvents({ type: 'RunReported', actor: 'nobody' });
    await api.streamEvents({ after: middle });
    await api.streamHead();
    await api.searchContent({ text: 'Nowhere to be found' });
    await api.getCheckpoint();
    await api.getVerifierKey();
    await api.getWitnesses();
    await api.getInclusionProof({ position: middle, size });
    await api.getConsistencyProof({ from: middle, to: size });
    await api.getLeafHashes({ position: middle, size });
  },

  async 'an assistant'(api, { url, token, client, made }) {
    const endpoint = { url: `${url}/v1/workspaces/default/mcp`, token };
    const { agent, longRun: run } = made.bulky;
    await client.changeSettings({ agent, assistantAccess: true });
    await api.listMcpTools(endpoint);
    await api.callTool(endpoint, 'listAgents', {});
    await api.callTool(endpoint, 'listRuns', latest);
    await api.callTool(endpoint, 'listEvents', latest);
    await api.callTool(endpoint, 'listSteps', { run });
  },
};
