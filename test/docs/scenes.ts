import { readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { Client } from '#libs/api/client';
import { CRM_PROGRAM } from '../support/crm.js';
import { askedApproval, HeldRun } from '../support/gateway.js';
import { ModelServer } from '../support/model-server.js';
import type { Reader } from './reader.js';

/** Sets up what a page takes for granted, and gives the real values of its placeholders. */
export type Scene = (reader: Reader) => Promise<Record<string, string> | void>;

const agent = 'refunds';

/** `revline try` compares runs by the criteria that they share. */
const criteria = [{ text: 'Looks the order up', check: { kind: 'tool-called', tool: 'find_order' } }];

/** The scene of a page that needs no other: a server with the agent `refunds`. */
export async function withRefunds(reader: Reader, operatorFile = {}, config = {}) {
  const admin = await reader.serve(operatorFile);
  await admin.createAgent({ name: agent, config: { instructions: 'Refund on request.', ...config } });
  return admin;
}

async function finishedRun(admin: Client, input: string) {
  const { id: run, lease } = await admin.requestRun({ agent, input, claim: true });
  await admin.finishRun({ run, lease: lease!, outcome: 'completed', output: 'Done.' });
  return run;
}

function completeEveryRun(reader: Reader, admin: Client) {
  const leaving = new AbortController();
  async function work() {
    for (;;) {
      const claim = await admin.claimRun({ waitSeconds: 60 }, { signal: leaving.signal });
      if (claim) await admin.finishRun({ run: claim.id, lease: claim.lease, outcome: 'completed', output: 'Done.' });
    }
  }
  const working = work().catch(() => undefined);
  reader.atTheEnd(() => (leaving.abort(), working));
}

async function modelThatCalls(reader: Reader, name: string, input: object) {
  const model = await ModelServer.start();
  reader.atTheEnd(() => model.close());
  model.script({ toolCalls: [{ name, input }] });
  model.otherwise = { text: 'Done.' };
  return model;
}

async function withADraftToTry(reader: Reader) {
  const admin = await withRefunds(reader, {}, { criteria });
  await finishedRun(admin, 'Order 1001');
  await admin.forkRevision({ agent, config: { instructions: 'Refund within 30 days.', criteria } });
  completeEveryRun(reader, admin);
}

const nothing: Scene = async () => {};

export const SCENES: Record<string, Scene> = {
  'README.md': nothing,
  'docs/running.md': nothing,

  async 'examples/README.md'(reader) {
    const model = await modelThatCalls(reader, 'shop.refund', { order: 2001 });
    const operatorFile = readFileSync('examples/refund-desk/revline.yaml', 'utf8');
    reader.write('revline.yaml', operatorFile.replace('http://127.0.0.1:8080/v1', model.baseUrl));
    for (const file of ['refund-desk.md', 'shop.js'])
      symlinkSync(resolve('examples/refund-desk', file), join(reader.folder, file));
  },

  async 'docs/agent-files.md'(reader) {
    const admin = await withRefunds(reader);
    await admin.forkRevision({ agent });
    reader.write('agents/refunds.md', 'Refund within 30 days.');
    reader.write('src/agents/agents/triage.md', 'Sort the mail.');
    reader.write('.gitconfig', '[user]\nname = ops-1\nemail = ops-1@example.com');
    await reader.play('cd src/agents; git init -q; git add .; git commit -qm First');
  },

  async 'docs/auditing.md'(reader) {
    const admin = await reader.serve();
    await admin.createAgent({ name: 'invoices', config: { instructions: 'Pay approved invoices.' } });
    const { time } = await admin.getMoment();
    return { '2027-01-04T03:12:00Z': time, '2027-01-04': time.slice(0, 10) };
  },

  async 'docs/incidents.md'(reader) {
    const admin = await reader.serve();
    await admin.createAgent({ name: 'invoices', config: { instructions: 'Pay once.' } });
    await admin.forkRevision({ agent: 'invoices', config: { instructions: 'Pay twice.' }, activate: true });
  },

  async 'docs/cli.md'(reader) {
    completeEveryRun(reader, await reader.serve());
    reader.write('refunds.md', 'Refund on request.');
  },

  async 'docs/erasure-and-backups.md'(reader) {
    const admin = await withRefunds(reader);
    reader.write('secret.txt', 'sk-12345');
    await admin.forkRevision({ agent, config: { instructions: 'Use sk-12345.' } });
    return { '01a2…': await finishedRun(admin, 'Order 1001') };
  },

  'docs/evaluations.md': withADraftToTry,

  async 'docs/trials.md'(reader) {
    const RUN = await finishedRun(await withRefunds(reader, {}, { criteria }), 'Order 1001');
    reader.write('refunds.md', `---\ncriteria: ${JSON.stringify(criteria)}\n---\nRefund within 30 days.`);
    reader.write('agent.js', '');
    return { RUN };
  },

  'docs/hidden-source.md': nothing,

  async 'docs/proposals.md'(reader) {
    const change = { summary: 'It checks first.', replace: [{ find: 'on request', with: 'after a check' }] };
    const { baseUrl } = await modelThatCalls(reader, 'propose', change);
    const admin = await withRefunds(reader, { models: { local: { api: 'openai-compatible', baseUrl } } }, { criteria });
    const RUN = await finishedRun(admin, 'Order 1001');
    completeEveryRun(reader, admin);
    const PROPOSAL = `"$(revline proposals --json | "$NODE" -p 'JSON.parse(fs.readFileSync(0))[0].id')"`;
    return { RUN, PROPOSAL };
  },

  async 'docs/runs.md'(reader) {
    await withRefunds(reader);
  },

  async 'docs/other-tools.md'(reader) {
    await withRefunds(reader);
  },

  async 'docs/notices.md'(reader) {
    process.env.TEST_DESK_SECRET = `whsec_${Buffer.from('a secret for the ticket desk').toString('base64')}`;
    // Nothing happens, so nothing is sent.
    await withRefunds(reader, {
      mail: { host: '127.0.0.1', from: 'revline@example.com' },
      alertEndpoints: {
        desk: { url: 'http://127.0.0.1/', secretEnv: 'TEST_DESK_SECRET' },
        'on-call': { url: 'http://127.0.0.1/', format: 'slack' },
      },
    });
  },

  async 'docs/staging.md'(reader) {
    completeEveryRun(reader, await withRefunds(reader));
  },

  async 'docs/tools.md'(reader) {
    const crm = { command: process.execPath, args: [CRM_PROGRAM], memberCredential: { env: 'CRM_TOKEN' } };
    const admin = await reader.serve({ connectors: { crm } });
    const tools = ['crm.refund'];
    await admin.createAgent({ name: agent, config: { instructions: 'Refund.', tools, gates: tools } });
    await admin.addMember({ name: 'ops-1', role: 'operator' });
    await admin.setCredential({ member: 'admin', connector: 'crm', secret: 'an-old-token' });
    await admin.promoteAgent({ agent });
    reader.write('token.txt', 'a-new-token\n');
    async function waitingCall() {
      const run = await HeldRun.of(admin.requestRun({ agent, claim: true }));
      reader.atTheEnd(() => run.mcp.close());
      run.call('crm.refund').catch(() => undefined);
      return askedApproval(admin, run.id);
    }
    return { 'approve ID': `approve ${await waitingCall()}`, 'deny ID': `deny ${await waitingCall()}` };
  },

  async 'docs/worker.md'(reader) {
    // No run is requested, so no model is called.
    await reader.serve({ models: { local: { api: 'openai-compatible', baseUrl: 'http://127.0.0.1/v1' } } });
  },
};
