import { readFileSync } from 'node:fs';
import { beforeEach, expect, test } from '@jest/globals';
import { Ajv2020 } from 'ajv/dist/2020.js';
import type { Role } from '#libs/domain/access/roles';
import { eventLine } from '../../apps/cli/features/audit/event-line.js';
import { connectAssistant } from '../support/assistant.js';
import { useServer } from '../support/server.js';

const server = useServer();
const [agent, CLOSED] = ['open', 'closed-to-assistants'];
const config = { instructions: 'Two.' };

beforeEach(async () => {
  for (const name of [agent, CLOSED]) await server.admin.createAgent({ name, config: { instructions: name } });
  await server.admin.changeSettings({ agent, assistantAccess: true });
});

async function assistantOf(role: Role, agents?: string[]) {
  return connectAssistant(server.url, (await server.admin.addMember({ name: `${role}-1`, role, agents })).token);
}

test("an editor's assistant forks, saves and tests, cannot activate, and its events say how they came", async () => {
  const { call, tools } = await assistantOf('editor');
  const after = await server.head();
  expect(await call('forkRevision', { agent })).toMatchObject({ number: 2 });
  expect(await call('saveRevision', { agent, revision: 2, ifMatch: '1', config })).toMatchObject({ version: 2 });
  expect(await call('requestTestRun', { agent, revision: 2, input: 'Hi' })).toMatchObject({ source: 'test' });

  expect((await tools()).map(({ name }) => name)).not.toContain('activateRevision');
  expect((await call('activateRevision', { agent, revision: 2 })).code).toBe('forbidden');
  expect((await call('forkRevision', { agent, config, activate: true })).code).toBe('forbidden');
  expect((await call('saveRevision', { agent, revision: 2, config })).detail).toContain('ifMatch');

  const events = await server.events({ after });
  expect(events.map(({ entry }) => [entry.actor, entry.via])).toEqual(Array(3).fill(['editor-1', 'assistant']));
  expect(eventLine(events[0])).toContain('editor-1 via assistant');
  expect((await server.events({ actor: 'admin' })).filter(({ entry }) => 'via' in entry)).toEqual([]);
});

test("no tool of an admin's assistant shows or changes an agent whose access is off", async () => {
  const { id: run } = await server.admin.requestRun({ agent: CLOSED });
  const { id: proposal } = await server.admin.proposeForAgent({ agent: CLOSED, instruction: 'Two.', config });
  const { text, tools } = await assistantOf('admin');
  const head = await server.head();
  const samples: Record<string, unknown> = { agent: CLOSED, run, proposal, revision: 1, version: 1, config };
  for (const { name, inputSchema, annotations } of await tools()) {
    const required = inputSchema.required ?? [];
    const answer = await text(name, Object.fromEntries(required.map((field) => [field, samples[field] ?? '1'])));
    const isRefused = /^\{"code":"(not-found|invalid|forbidden)"/.test(answer);
    expect([name, isRefused || (annotations!.readOnlyHint && !answer.includes(CLOSED))]).toEqual([name, true]);
  }
  expect(await server.head()).toBe(head);
});

test('an assistant cannot widen its reach or get a secret, and loses an agent as soon as access is off', async () => {
  const { call } = await assistantOf('admin');
  for (const [name, input] of Object.entries({
    changeSettings: { agent, assistantAccess: true },
    requestTestRun: { agent, revision: 1, claim: true },
    issueToken: { member: 'admin' },
    createTrigger: { agent, kind: 'webhook' },
    pushAgentFile: { agent: 'new', config },
    getCheckpoint: {},
  }))
    expect([name, (await call(name, input)).code]).toEqual([name, 'invalid']);

  expect((await call('listAgents')).items).toMatchObject([{ name: agent }]);
  await server.admin.changeSettings({ agent, assistantAccess: false });
  expect((await call('listAgents')).items).toEqual([]);
  expect((await call('getAgent', { agent })).detail).toContain('assistant access');
});

test("the member's own scope and token still hold", async () => {
  const { call } = await assistantOf('editor', [CLOSED]);
  expect((await call('getAgent', { agent })).code).toBe('not-found');
  await expect(connectAssistant(server.url, 'wrong')).rejects.toThrow('unauthenticated');
});

test('each schema is an object that stands alone, and the hints follow the role', async () => {
  const [ofEditor, ofAdmin] = [await (await assistantOf('editor')).tools(), await (await assistantOf('admin')).tools()];
  const ajv = new Ajv2020({ validateFormats: false, strict: false });
  for (const { name, inputSchema } of ofAdmin) {
    expect([name, inputSchema.type, inputSchema.anyOf ?? inputSchema.oneOf]).toEqual([name, 'object', undefined]);
    ajv.compile(inputSchema);
  }
  const hints = (tools: typeof ofAdmin, wanted: string) => tools.find(({ name }) => name === wanted)!.annotations;
  expect(hints(ofAdmin, 'getRevision')).toEqual({ readOnlyHint: true, destructiveHint: false });
  expect(hints(ofEditor, 'forkRevision')).toEqual({ readOnlyHint: false, destructiveHint: false });
  expect(hints(ofAdmin, 'forkRevision')).toEqual({ readOnlyHint: false, destructiveHint: true });
});

test('the list is short, has every tool that the docs name, and holds only what OpenAI and Vertex take', async () => {
  const tools = await (await assistantOf('admin')).tools();
  expect(tools.length).toBeLessThanOrEqual(40);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(30_000);
  const table = /\| To \| Call \|.*?\n\n/s.exec(readFileSync('docs/assistants.md', 'utf8'))![0];
  const documented = [...table.matchAll(/`(\w+)`/g)].map(([, name]) => name);
  expect(tools.map(({ name }) => name).sort()).toEqual(documented.sort());

  const check = ({ anyOf, ...schema }) => {
    if (anyOf) return [expect(schema).toEqual({}), anyOf.forEach(check)];
    const { type, description, enum: choices, required, properties, items, ...others } = schema;
    expect([others, typeof type]).toEqual([{}, 'string']);
    if (type === 'object') Object.values(properties).forEach(check);
    if (type === 'array') check(items);
  };
  for (const { inputSchema } of tools) check(inputSchema);

  const isValid = new Ajv2020().compile(tools.find(({ name }) => name === 'forkRevision')!.inputSchema);
  const checks = [{ kind: 'contains', text: 'a' }, { kind: 'json-schema', schema: { type: 'array' } }, { kind: 'no' }];
  const forks = checks.map((each) => ({ agent, config: { ...config, criteria: [{ text: 'It', check: each }] } }));
  expect(forks.map((fork) => isValid(fork))).toEqual([true, true, false]);
});
