import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { allItems } from '#libs/api/client';
import { collect, refusal, TestServer } from '../support/server.js';

const server = new TestServer();
const config = { instructions: 'Pay.' };
const create = async (name: string) => (await server.admin.createAgent({ name, config })).name;
const positionOf = ({ headers }: { headers: Headers }) => Number(headers.get('revline-position') ?? NaN);

beforeAll(async () => {
  await server.create();
  await create('a');
});
afterAll(() => server.destroy());

describe('bad input', () => {
  const withConfig = (fields: string) => `{"name": "b", "config": {"instructions": "x", ${fields}}}`;
  test.each([
    ['broken JSON', 'POST /agents', '{"name": secret', 400, 'JSON'],
    ['bytes that are not UTF-8', 'POST /agents', Buffer.from('{"name": "\xe9"}', 'latin1'), 400, 'UTF-8'],
    ['a list for a body', 'POST /agents', '[]', 422, 'object'],
    ['a missing field', 'POST /agents', { name: 'b' }, 422, 'config'],
    ['an unknown field', 'POST /agents', { name: 'b', config, colour: 1 }, 422, 'colour'],
    ['an unknown field of a configuration', 'POST /agents', withConfig('"tool": []'), 422, 'config.tool'],
    ['an unknown field deeper down', 'POST /agents', withConfig('"limits": {"step": 1}'), 422, 'limits.step'],
    ['__proto__ as a field', 'POST /agents/a/runs', '{"__proto__": {"claim": true}}', 422, '__proto__'],
    ['__proto__ in a configuration', 'POST /agents', withConfig('"__proto__": {}'), 422, '__proto__'],
    ['__proto__ deeper down', 'POST /agents', withConfig('"limits": {"__proto__": 1}'), 422, '__proto__'],
    ['a path parameter in the body', 'POST /agents/a/pause', { agent: 'b' }, 422, 'agent'],
    ['an unknown query parameter', 'GET /agents?limt=1', undefined, 422, 'limt'],
    ['__proto__ as a query parameter', 'GET /agents?__proto__=1', undefined, 422, '__proto__'],
    ['a query parameter twice', 'GET /runs?agent=a&agent=b', undefined, 422, 'agent'],
    ['asOf on a command', 'POST /agents/a/pause?asOf=1', undefined, 422, 'asOf'],
    ['an empty number', 'GET /events?after=', undefined, 422, 'after'],
    ['a day that does not exist', 'GET /agents?asOf=2027-02-30T00:00:00Z', undefined, 422, 'asOf'],
    ['a time past the year 9999', 'GET /events?until=9999-12-31T23:59:59-05:00', undefined, 422, '9999'],
    ['a position past the head', 'GET /agents?asOf=99999', undefined, 422, 'head'],
    ['a made-up cursor', 'GET /agents?cursor=abc', undefined, 422, 'cursor'],
    ['a lone surrogate', 'POST /agents/a/runs', '{"input": ["\\ud800"]}', 422, 'input[0]'],
    ['a lone surrogate in a key', 'POST /agents/a/runs', '{"input": {"\\udc00": 1}}', 422, 'surrogate'],
    ['an integer that would be rounded', 'POST /agents/a/runs', '{"input": 9007199254740993}', 422, 'as text'],
    ['such an integer with a point', 'POST /agents/a/runs', '{"input": 9007199254740993.0}', 422, 'as text'],
    ['such an integer with an exponent', 'POST /agents/a/runs', '{"input": 9.007199254740993e15}', 422, 'as text'],
    ['a number past a double', 'POST /agents/a/runs', '{"input": 1e999}', 422, 'as text'],
    ['a broken escape in the path', 'GET /agents/%E0%A4', undefined, 400, 'malformed'],
    ['an unknown route', 'GET /agent', undefined, 404, 'route'],
    ['an unknown revision', 'POST /agents/a/revisions/9/activate', undefined, 404, 'revision 9'],
  ])('%s gets a problem that names the cause, and writes nothing', async (_, line, body, status, cause) => {
    const [method, path] = line.split(' ');
    const head = await server.head();
    const answer = await server.http(method, path, body);
    expect(answer.body).toMatchObject({ status, detail: expect.stringContaining(cause) });
    expect([answer.status, answer.headers.get('content-type')]).toEqual([
      status,
      expect.stringMatching(/problem\+json/),
    ]);
    expect(answer.body.detail).not.toContain('secret');
    expect(await server.head()).toBe(head);
  });
});

describe('text and names', () => {
  test('text and odd keys are kept exactly, across a restart', async () => {
    const text = '\ufeffNUL\0 CRLF\r\n e\u0301 \u2028 😀 \\u0000 "\' ';
    const odd = JSON.parse('{"__proto__": {"a": 1}, "constructor": 2, "toJSON": 3, "": 4, "\\u0000": 5, "n": 1e21}');
    await server.admin.createAgent({ name: 'exact', config: { instructions: text, tools: [text], extra: odd } });
    const { id } = await server.admin.requestRun({ agent: 'exact', input: odd }, { idempotencyKey: 'odd' });
    await server.restart();
    const kept = (await server.admin.getActiveRevision({ agent: 'exact' })).config!;
    expect(kept).toMatchObject({ instructions: text, tools: [text] });
    for (const value of [kept.extra, (await server.admin.getRun({ run: id })).input])
      expect(Object.entries(value!).sort()).toEqual(Object.entries(odd).sort());
  });

  test.each(['請求書', 'हिन्दी', '007', '7', 'constructor', 'v1.2_b-c', '𠮷'.repeat(128)])(
    '%s is a name',
    async (name) => {
      await create(name);
      await server.admin.requestRun({ agent: name });
      expect((await server.admin.listRuns({ agent: name })).items).toMatchObject([{ agent: name }]);
    },
  );

  test.each(['', '-a', '.a', 'a b', 'a/b', 'a\n', '@server', '\u0301a', 'a\u200b', 'a'.repeat(129)])(
    '%j is no name',
    async (name) => expect((await refusal(create(name))).status).toBe(422),
  );

  test('names are compared in NFC, and one that differs only by case is refused', async () => {
    expect(await create('Cafe\u0301-straße')).toBe('Café-straße');
    expect((await server.admin.getAgent({ agent: 'Cafe\u0301-straße' })).name).toBe('Café-straße');
    for (const name of ['Café-straße', 'café-straße', 'CAFÉ-STRASSE'])
      expect((await refusal(create(name))).code).toBe('name-taken');
  });
});

describe('an Idempotency-Key', () => {
  const post = async (path: string, body: unknown, key: string) => {
    const { status, body: answer } = await server.http('POST', path, body, { 'idempotency-key': key });
    // A restart moves the server, and with it the gateway, to another port.
    delete answer?.gateway?.url;
    return { status, answer };
  };

  test('gives the same ids, tokens and leases, at once and after a restart, and changes nothing', async () => {
    const send = () =>
      Promise.all([
        post('/agents/a/revisions', undefined, 'fork'),
        post('/agents/a/runs', { claim: true }, 'run'),
        post('/members', { name: 'ops-1', role: 'operator' }, 'member'),
        post('/files', 'bytes', 'file'),
      ]);
    const [first, second] = await Promise.all([send(), send()]);
    expect(first.map(({ status }) => status)).toEqual([201, 201, 201, 201]);
    expect(second).toEqual(first);
    await server.restart();
    expect(await server.appended(async () => expect(await send()).toEqual(first))).toEqual([]);
  });

  test('is refused with another request, and belongs to its member', async () => {
    const { answer } = await post('/agents/a/runs', { input: { x: 1, y: 2 } }, 'one');
    expect((await post('/agents/a/runs', { input: { y: 2, x: 1 } }, 'one')).answer.id).toBe(answer.id);
    expect((await post('/agents/a/runs', { input: 2 }, 'one')).answer.code).toBe('idempotency-key-reused');
    expect((await post('/agents/a/pause', undefined, 'one')).status).toBe(422);
    const other = await server.member('ops-2', 'operator');
    expect((await other.requestRun({ agent: 'a', input: 2 }, { idempotencyKey: 'one' })).id).not.toBe(answer.id);
  });

  test('is used up by a command that changed nothing, so its repeat cannot undo a later one', async () => {
    const agent = await create('acknowledged');
    await post(`/agents/${agent}/resume`, undefined, 'resume');
    await server.admin.pauseAgent({ agent });
    expect(await post(`/agents/${agent}/resume`, undefined, 'resume')).toMatchObject({
      status: 200,
      answer: { paused: true },
    });
  });

  test('is not used up by a refusal or an empty claim', async () => {
    const request = () => post('/agents/later/runs', undefined, 'early');
    const claim = () => post('/runs/claim', { agents: ['later'] }, 'claim');
    expect([(await request()).status, (await claim()).status]).toEqual([404, 204]);
    await create('later');
    expect([(await request()).status, (await claim()).status]).toEqual([201, 200]);
  });

  test('gives the same ids after what it made has gone', async () => {
    const add = () => post('/members', { name: 'gone', role: 'worker' }, 'gone');
    const first = await add();
    await server.admin.removeMember({ member: 'gone' });
    expect(await add()).toEqual(first);
  });
});

describe('positions', () => {
  test("an answer names its command's last event, and asOf takes that position or a time", async () => {
    const agent = await create('past');
    const start = server.clock.now();
    server.clock.jump(1000);
    const position = positionOf(await server.http('POST', `/agents/${agent}/revisions`, { activate: true }));
    expect((await server.events({ after: position - 1 }))[0].entry.type).toBe('RevisionActivated');
    expect(positionOf(await server.http('GET', '/agents/none'))).toBe(await server.head());
    expect(positionOf(await server.http('GET', '/agents?asOf=2'))).toBe(2);

    const at = (offset: number) => new Date(start + offset).toISOString();
    const zoned = at(3_600_000 + 1000).replace('Z', '+01:00');
    const numbers = [position - 1, position, at(999), at(1000), zoned].map(
      async (asOf) => (await server.admin.getActiveRevision({ agent, asOf })).number,
    );
    expect(await Promise.all(numbers)).toEqual([1, 2, 1, 2, 2]);
    expect(await server.admin.listAgents({ asOf: '2000-01-01T00:00:00Z' })).toEqual({ items: [], next: null });
  });

  test('time in the log never runs backwards, though the clock does', async () => {
    const { requestedAt } = await server.admin.requestRun({ agent: 'a' });
    server.clock.jump(-60_000);
    await server.restart();
    expect((await server.admin.requestRun({ agent: 'a' })).requestedAt).toBe(requestedAt);
    server.clock.jump(61_000);
  });

  test('the log is filtered by agent, run, subject, type, actor, time and position, and paged either way', async () => {
    const { id: run } = await (await server.member('ops-3', 'operator')).requestRun({ agent: 'a', claim: true });
    const all = (await server.events()).map(({ entry }) => entry);
    const { time } = all.at(-1)!;
    const cases: [object, (entry: (typeof all)[number]) => boolean][] = [
      [{ agent: 'a' }, ({ data }) => data.agent === 'a'],
      [{ run }, ({ data }) => data.run === run],
      [{ subject: 'member/ops-3' }, ({ subject }) => subject === 'member/ops-3'],
      [{ actor: 'ops-3' }, ({ actor }) => actor === 'ops-3'],
      [{ agent: 'a', type: 'RunStarted' }, ({ type, data }) => type === 'RunStarted' && data.agent === 'a'],
      [{ since: time }, (entry) => entry.time === time],
      [{ until: all[0].time, after: 3 }, (entry) => entry.time === all[0].time && entry.position > 3],
    ];
    for (const [filter, matches] of cases) {
      for (const order of ['asc', 'desc'] as const) {
        const got = await collect(
          allItems((cursor) => server.admin.listEvents({ ...filter, order, limit: 7, cursor })),
        );
        const entries = got.map(({ entry }) => entry);
        expect(entries).not.toEqual([]);
        expect(order === 'asc' ? entries : entries.reverse()).toEqual(all.filter(matches));
      }
    }
  });
});

test('asking for what is already so is a 200 that appends nothing', async () => {
  const lines = [
    'POST /agents/a/resume',
    'POST /agents/a/return-to-dry-run',
    'POST /agents/a/revisions/1/activate',
    'PATCH /policy',
    'PATCH /agents/a/settings',
  ];
  const head = await server.head();
  for (const [method, path] of lines.map((line) => line.split(' ')))
    expect((await server.http(method, path)).status).toBe(200);
  expect(await server.head()).toBe(head);
});
