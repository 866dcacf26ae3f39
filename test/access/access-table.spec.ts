import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { ProblemError, send } from '#libs/api/client';
import type { Route } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { ADMIN_TOKEN, TestServer } from '../support/server.js';

const ROUTES = Object.entries<Route>(routes);

/** Credentials are each member's own. */
const ANYBODY = [
  'getMe',
  'getMoment',
  'streamHead',
  'getPolicy',
  'getVerifierKey',
  'setCredential',
  'removeCredential',
  'listCredentials',
];
/** These take a signature, and no token opens them. */
const SIGNED = ['deliverWebhook'];
const REPORTS = ['heartbeat', 'recordSteps', 'finishRun'];
/** An editor interrupts only their own tests, and a worker requests only what it claims: see access.spec.ts. */
const EDITING = [
  ...[
    'createAgent',
    'forkRevision',
    'saveRevision',
    'rebaseDraft',
    'abandonDraft',
    'putEdits',
    'discardEdits',
    'deriveCriteria',
  ],
  ...['pushAgentFile', 'importCommit', 'uploadFile', 'createStagingCopy', 'requestTestRun', 'interruptRun'],
  ...['proposeFromRun', 'proposeForAgent', 'replyToProposal', 'retryProposal', 'stageProposal'],
  ...['acceptDiagnosis', 'discardProposal'],
  ...['startTrial', 'tryProposal', 'claimTrialRun', 'cancelTrial'],
];
const WORKING = ['scoreRun', 'claimRun', 'requestRun', 'downloadFile', 'getRelease', 'reportRuns'];
const EVALUATING = ['scoreRun', 'evaluateRun', 'retryJudging'];

const OF_RUNS = /^\/(people|runs|writes|approvals)/;
const OF_THE_LOG = /^\/(events|subscriptions)|\/postmortem/;
const OF_THE_WORKSPACE = /^\/(workspaces|members|policy|checkpoint|witnesses|proofs|search|erasures)/;

/** Who may use which route, beside those for anybody. A new route must fit, or be named here. */
const MAY: Record<string, (name: string, route: Route) => boolean> = {
  admin: () => true,
  auditor: (_, { method, atRoot }) => method === 'GET' && !atRoot,
  operator: (name, { path }) => !OF_THE_WORKSPACE.test(path) && name !== 'claimRun',
  editor: (name, { method, path }) =>
    method === 'GET' ? !OF_THE_WORKSPACE.test(path) && !OF_THE_LOG.test(path) : [...EDITING, ...REPORTS].includes(name),
  worker: (name) => [...WORKING, ...REPORTS].includes(name),
  evaluator: (name, { method, path }) => (method === 'GET' ? OF_RUNS.test(path) : EVALUATING.includes(name)),
};

const HIDDEN = 'out-of-reach';
const server = new TestServer();
const runs = { own: '', hidden: '' };
const tokenOf = async (name: string, role: string, agents?: string[]) =>
  (await server.http('POST', '/members', { name, role, agents })).body.token;

beforeAll(async () => {
  await server.create();
  for (const [kind, name] of [
    ['own', 'own'],
    ['hidden', HIDDEN],
  ] as const) {
    await server.admin.createAgent({ name, config: { instructions: name } });
    runs[kind] = (await server.admin.requestRun({ agent: name, input: name })).id;
  }
});
afterAll(() => server.destroy());

async function call(token: string, route: Route, input: Record<string, unknown>) {
  const params = Object.fromEntries(Object.keys(route.params ?? {}).map((name) => [name, 1]));
  try {
    const response = await send({ url: server.url, token }, route, { ...params, ...input });
    return { status: response.status, text: await response.text() };
  } catch (error) {
    if (!(error instanceof ProblemError)) throw error;
    return { status: error.problem.status, text: error.problem.detail };
  }
}

/** Whoever gets past the role is stopped by the unknown field, so nothing is ever done. */
function probe(token: string, route: Route) {
  return call(token, { ...route, query: { probe: route.answer } }, { probe: 1, ifMatch: '1' });
}

test('every route is in the OpenAPI document', async () => {
  const document = await (await fetch(`${server.url}/openapi.json`)).text();
  for (const [name] of ROUTES) {
    expect(document).toContain(`"operationId":"${name}"`);
  }
  expect(await (await fetch(`${server.url}/docs/json`)).text()).toBe(document);
});

test("no route is open to a missing or wrong token, or to another workspace's", async () => {
  const { token: foreign } = await server.admin.createWorkspace({ name: 'other' });
  for (const token of ['', 'wrong', foreign])
    for (const [name, route] of ROUTES) expect([name, (await probe(token, route)).status]).toEqual([name, 401]);
});

test.each(Object.keys(MAY))('the role %s gets the routes that are meant for it, and no others', async (role) => {
  const token = role === 'admin' ? ADMIN_TOKEN : await tokenOf(role, role);
  const surprises = [];
  // A signed route takes no token, of any role.
  for (const [name, route] of ROUTES.filter(([, { signed }]) => !signed)) {
    const { status } = await probe(token, route);
    const meant = SIGNED.includes(name) ? 401 : ANYBODY.includes(name) || MAY[role](name, route) ? 422 : 403;
    if (status !== meant) surprises.push(`${name} ${status}`);
  }
  expect(surprises).toEqual([]);
});

/** A valid value for each field that some route requires. */
const SAMPLES: Record<string, unknown> = {
  config: { instructions: 'x' },
  ifMatch: '1',
  hash: 'x',
  instruction: 'x',
  lease: 'x',
  steps: [],
  member: 'admin',
  verdicts: [{ criterion: 'x', passed: true }],
  name: 'own',
  tools: ['crm.delete'],
  outcome: 'failed',
  cron: '0 9 * * *',
  kind: 'webhook',
  provenance: { commit: '0'.repeat(40), date: '2027-01-01T00:00:00Z', subject: '' },
  import: '00000000-0000-4000-8000-000000000000',
};

function requiredOf({ query, body, raw }: Route) {
  const required = Object.entries({ ...query, ...body, ...raw }).filter(
    ([, field]) => !field.safeParse(undefined).success,
  );
  return Object.fromEntries(required.map(([name]) => [name, SAMPLES[name]]));
}

test('to a scoped token, other agents and their runs answer as if they did not exist', async () => {
  const token = await tokenOf('scoped-1', 'admin', ['own', 'missing']);
  const head = await server.head();
  for (const [name, route] of ROUTES.filter(([, { params }]) => params?.agent ?? params?.run)) {
    const [field, hidden] = route.params!.agent ? ['agent', HIDDEN] : ['run', runs.hidden];
    const { status, text } = await call(token, route, { ...requiredOf(route), [field]: hidden });
    const missing = await call(token, route, { ...requiredOf(route), [field]: 'absent' });
    expect({ name, status, text: text.replace(hidden, 'absent') }).toEqual({ name, ...missing });
    const sampled = !Object.values(requiredOf(route)).includes(undefined);
    expect(`${name} ${status}`).toMatch(sampled ? / 40[34]$/ : / (403|422)$/);
  }
  expect(await server.head()).toBe(head);
});

test('no read shows a scoped token anything of the others, whatever it filters by', async () => {
  await tokenOf('colleague', 'editor', [HIDDEN]);
  const token = await tokenOf('scoped-2', 'admin', ['own']);
  const filters = Object.entries({ agent: HIDDEN, run: runs.hidden, subject: `agent/${HIDDEN}`, type: 'MemberAdded' });
  for (const [name, route] of ROUTES.filter(
    ([, { method, media }]) => method === 'GET' && media !== 'text/event-stream',
  )) {
    const own = { ...(route.params?.agent && { agent: 'own' }), ...(route.params?.run && { run: runs.own }) };
    for (const filter of [[], ...filters.filter(([field]) => route.query?.[field]).map((pair) => [pair])]) {
      const { status, text } = await call(token, route, { ...own, ...Object.fromEntries(filter) });
      expect([name, status >= 500 || (status < 300 && text.includes(HIDDEN))]).toEqual([name, false]);
    }
  }
  expect(await server.clientFor(token).claimRun({ agents: [HIDDEN] })).toBeNull();
  expect((await server.clientFor(token).listAgents()).items).toMatchObject([{ name: 'own' }]);
});
