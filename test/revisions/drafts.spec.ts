import { once } from 'node:events';
import { beforeEach, describe, expect, jest, test } from '@jest/globals';
import { Checker } from '#libs/checks/checker';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const draft = { agent, revision: 2 };
const saying = (instructions: string) => ({ instructions });
const save = (instructions: string, ifMatch: string, client = server.admin) =>
  client.saveRevision({ ...draft, config: saying(instructions), ifMatch });
const upload = async (text: string) => (await server.admin.uploadFile({ content: Buffer.from(text) })).id;

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: saying('first') });
  await server.admin.forkRevision({ agent });
});

describe('forks', () => {
  test('a new agent has revision 1 active, in dry run, and its title can change while its name stays', async () => {
    const { admin } = server;
    expect(await admin.getAgent({ agent })).toMatchObject({ activeRevision: 1, mode: 'dry-run', paused: false });
    await admin.forkRevision({ agent, config: { instructions: 'first', title: 'Payer' }, activate: true });
    expect(await admin.getAgent({ agent })).toMatchObject({ name: agent, title: 'Payer' });
  });

  test('a fork is an exact copy of any revision, with the next number and an empty diff', async () => {
    const { admin } = server;
    const files = [{ name: 'rates.csv', file: await upload('1,2') }];
    const config = {
      instructions: 'rich',
      tools: ['Read'],
      criteria: [{ text: 'Cites the order' }],
      files,
      skills: [{ name: 'tax', instructions: 'Add tax', files }],
    };
    const source = await admin.saveRevision({ ...draft, config, ifMatch: '1' });
    const copy = await admin.forkRevision({ agent, from: 2 });
    expect(copy).toMatchObject({ number: 3, version: 1, state: 'draft', hash: source.hash });
    expect(copy.config).toEqual(source.config);
    expect(await admin.diffRevision({ agent, revision: 3, base: 2 })).toMatchObject({
      diff: [],
      capabilityChanges: [],
    });
  });

  test('50 forks at once get 50 numbers', async () => {
    const forks = await Promise.all(Array.from({ length: 50 }, () => server.admin.forkRevision({ agent })));
    expect(forks.map(({ number }) => number).sort((a, b) => a - b)).toEqual(forks.map((_, index) => index + 3));
  });

  test('an abandoned draft stays in history, takes no save or activation, and can be forked', async () => {
    const { admin } = server;
    await admin.abandonDraft(draft);
    expect((await admin.listRevisions({ agent })).items[1]).toMatchObject({ number: 2, abandoned: true });
    expect((await refusal(save('more', '1'))).code).toBe('draft-abandoned');
    expect((await refusal(admin.activateRevision(draft))).code).toBe('draft-abandoned');
    expect(await admin.forkRevision({ agent, from: 2 })).toMatchObject({ number: 3, abandoned: false });
  });
});

describe('edits', () => {
  test('are events that make no version, are not checked, and never run', async () => {
    const { admin } = server;
    const config = { instructions: '', tools: 7 };
    expect(await server.appended(() => admin.putEdits({ ...draft, config }))).toEqual(['DraftEdited']);
    await server.restart();
    expect(await admin.getEdits(draft)).toMatchObject({ config, differs: true, savedSince: false });
    expect((await admin.listVersions(draft)).items).toHaveLength(1);
    expect((await admin.requestTestRun({ ...draft, claim: true })).config).toEqual(saying('first'));
    expect((await admin.activateRevision(draft)).config).toEqual(saying('first'));
  });

  test('are private, but for auditors and admins who read the log', async () => {
    const author = await server.member('editor-1', 'editor');
    await author.putEdits({ ...draft, config: saying('half done') });
    const [operator, auditor] = [await server.member('ops-1', 'operator'), await server.member('audit-1', 'auditor')];
    for (const other of [operator, auditor, server.admin])
      expect((await refusal(other.getEdits(draft))).status).toBe(404);
    expect(JSON.stringify(await operator.listEvents())).not.toContain('half done');
    for (const reader of [auditor, server.admin])
      expect(JSON.stringify(await reader.listEvents())).toContain('half done');
  });

  test("a save clears only the saver's, and tells the others that somebody has saved since", async () => {
    const other = await server.member('editor-1', 'editor');
    for (const client of [other, server.admin]) await client.putEdits({ ...draft, config: saying('second') });
    await save('second', '1');
    expect((await refusal(server.admin.getEdits(draft))).status).toBe(404);
    expect(await other.getEdits(draft)).toMatchObject({ differs: false, savedSince: true });
    expect(await other.putEdits({ ...draft, config: saying('third') })).toMatchObject({
      baseVersion: 1,
      savedSince: true,
    });
    expect(await server.appended(() => other.discardEdits(draft))).toEqual(['DraftEditsDiscarded']);
    expect(await server.appended(() => other.discardEdits(draft))).toEqual([]);
  });
});

describe('saves', () => {
  test('of two tabs that read one version, the second gets 412 and keeps its edits', async () => {
    const path = `/agents/${agent}/revisions/2`;
    const headers = { 'if-match': (await server.http('GET', path)).headers.get('etag')! };
    expect((await server.http('PUT', path, { config: saying('tab one') }, headers)).status).toBe(200);
    await server.admin.putEdits({ ...draft, config: saying('tab two') });
    expect(await server.http('PUT', path, { config: saying('tab two') }, headers)).toMatchObject({ status: 412 });
    expect((await server.admin.getRevision(draft)).config).toEqual(saying('tab one'));
    expect((await server.admin.getEdits(draft)).config).toEqual(saying('tab two'));
  });

  test("need an If-Match, and not another revision's", async () => {
    const put = (headers = {}) => server.http('PUT', `/agents/${agent}/revisions/2`, { config: saying('x') }, headers);
    const foreign = (await server.http('GET', `/agents/${agent}/revisions/1`)).headers.get('etag')!;
    expect((await put()).status).toBe(428);
    expect((await put({ 'if-match': '*' })).status).toBe(428);
    expect((await put({ 'if-match': foreign })).status).toBe(412);
  });

  test('every version is there a year later, and can be restored as a save or as a draft, files included', async () => {
    const { admin } = server;
    const attaching = async (text: string) => ({
      instructions: 'x',
      files: [{ name: 'rates', file: await upload(text) }],
    });
    const old = await admin.saveRevision({ ...draft, config: await attaching('old rates'), ifMatch: '1' });
    await admin.saveRevision({ ...draft, config: await attaching('new rates'), ifMatch: '2' });
    server.clock.jump(366 * 86_400_000);
    await server.restart();

    const config = (await admin.getVersion({ ...draft, version: 2 })).config!;
    expect(Buffer.from(await admin.downloadFile({ file: config.files![0].file })).toString()).toBe('old rates');
    expect(await admin.saveRevision({ ...draft, config, ifMatch: '3' })).toMatchObject({ version: 4, hash: old.hash });
    expect((await admin.forkRevision({ agent, from: 2, fromVersion: 1 })).config).toEqual(saying('first'));
  });

  test('fork, save and activate are one command, which happens whole or not at all', async () => {
    const after = await server.head();
    await refusal(server.admin.forkRevision({ agent, config: saying(' '), activate: true }));
    await server.admin.forkRevision({ agent, config: saying('second'), activate: true });
    const entries = (await server.events({ after })).map(({ entry }) => entry);
    expect(entries).toMatchObject(
      ['DraftForked', 'RevisionSaved', 'RevisionActivated'].map((type) => ({
        type,
        command: entries[0].command,
        data: { agent, revision: 3 },
      })),
    );
  });

  test('a refusal names every fault', async () => {
    const config = {
      instructions: ' \n',
      limits: { seconds: 0 },
      files: [{ name: 'a', file: 'missing' }],
      skills: [{ name: 's', instructions: 'x', files: [{ name: 'b', file: 'missing' }] }],
      modle: 'typo',
    };
    const { code, errors } = await refusal(server.admin.saveRevision({ ...draft, config, ifMatch: '1' }));
    expect(code).toBe('invalid-configuration');
    expect(errors!.map(({ path }) => path).sort()).toEqual(
      ['files[0]', 'instructions', 'limits.seconds', 'modle', 'skills[0].files[0]'].map((path) => `config.${path}`),
    );
  });

  test('one that a stop cuts off before its checks gets 503, and keeps the edits for another try', async () => {
    const { admin } = server;
    const config = { instructions: 'x', criteria: [{ text: 'A', check: { kind: 'matches' as const, pattern: 'a' } }] };
    await admin.putEdits({ ...draft, config });
    let stopped: Promise<void> | undefined;
    const checks = jest.spyOn(Checker.prototype, 'faultsOf');
    checks.mockImplementation(async function (this: Checker, owner, criteria) {
      checks.mockRestore();
      const closing = once(owner.closing, 'abort');
      stopped = server.stop();
      await closing;
      return this.faultsOf(owner, criteria);
    });
    const attempt = () => admin.saveRevision({ ...draft, config, ifMatch: '1' });
    expect(await refusal(attempt())).toMatchObject({ status: 503, code: 'shutting-down' });
    await stopped;
    await server.start();
    expect(await admin.getEdits(draft)).toMatchObject({ config, savedSince: false });
    expect((await attempt()).version).toBe(2);
  });
});

describe('files', () => {
  test.each([0, 1, 256 * 1024, 11 * 256 * 1024 + 1])(
    '%i bytes come back exactly, and are stored once',
    async (size) => {
      const content = Buffer.alloc(size, Buffer.from(Array.from({ length: 251 }, (_, byte) => 255 - byte)));
      const { id } = await server.admin.uploadFile({ content });
      expect(await server.http('POST', '/files', content)).toMatchObject({ status: 200, body: { id, bytes: size } });
      await server.restart();
      expect(content.equals(await server.admin.downloadFile({ file: id }))).toBe(true);
    },
  );
});
