import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { beforeAll, expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import { Keys } from '#libs/keys/keys';
import { signCheckpoint } from '#libs/proofs/checkpoint';
import { signerFromSeed } from '#libs/proofs/note-keys';
import { servedForTests, spawnCli } from '../support/cli.js';
import { everyByteUnder } from '../support/files.js';

const served = servedForTests();
const agent = 'invoices';
const SECRET = 'sk-live-4711-hunter2';
const path = (...parts: string[]) => join(served.folder, ...parts);
const verify = (...args: string[]) => served.run(['verify', '--key', key, ...args], { env: { REVLINE_TOKEN: '' } });
let key: string;
let run: string;

beforeAll(async () => {
  const { client } = served;
  key = await client.getVerifierKey();
  const { id: file } = await client.uploadFile({ content: Buffer.from('Rates') });
  await client.createAgent({ name: agent, config: { instructions: 'Pay.\n' } });
  const config = { instructions: 'Pay.\n\tTwice.\n', files: [{ name: 'rates.txt', file }] };
  await client.forkRevision({ agent, config, activate: true, description: '=1+1;=cmd()' });
  const claim = await client.requestRun({ agent, input: SECRET, claim: true });
  run = (await client.finishRun({ run: claim.id, lease: claim.lease!, outcome: 'failed' })).id;
});

test('blame, the post-mortem, and the log as JSON lines and CSV', async () => {
  expect(await served.ok(`blame ${agent}`)).toMatch(/^1 +admin .* 1 {2}Pay\.\n2 +admin .* 2 {2}\tTwice\.$/m);
  expect(await served.ok(`postmortem ${agent}`)).toMatch(/### Revision 2 replaces 1[^]*\| After \| 2 .*\| 100\.0% \|/);
  const lines = (await served.ok('log --jsonl')).trimEnd().split('\n');
  expect(lines.map((line) => JSON.parse(line))).toEqual(await served.json('log'));
  const csv = await served.ok('log --csv');
  expect(csv).toMatch(/^\ufeffposition,time,.*\n0,[^,]+,'@server,LogStarted/);
  expect(csv).toContain('""description"":""=1+1\\u003b=cmd()""');
});

test('checkpoint --since prints a new one only if the log still begins with the earlier one', async () => {
  served.write('first', await served.ok('checkpoint'));
  await served.client.createQueue({ name: 'later' });
  expect(await served.ok('checkpoint --since first')).toBe(await served.client.getCheckpoint());

  // What a holder of the key could have signed before rewriting the log.
  const [{ entry }] = (await served.client.listEvents({ limit: 1 })).items;
  const keys = new Keys(readFileSync(join(served.data, 'key'), 'utf8').trim(), 'default');
  const seed = Buffer.from(keys.digest('checkpoint', entry.data.log as string), 'hex');
  const signer = signerFromSeed(`revline/default/${entry.data.log}`, seed);
  for (const [note, cause] of [
    [signCheckpoint({ size: 3, root: Buffer.alloc(32) }, signer), 'does not begin with'],
    [signCheckpoint({ size: 999, root: Buffer.alloc(32) }, signer), 'does not begin with'],
    ['Something else\n', 'not a checkpoint of this log'],
  ]) {
    served.write('other', note);
    const outcome = await served.run('checkpoint --since other');
    expect(outcome).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(cause) });
  }
});

test('log --follow goes on from the latest events until it is interrupted', async () => {
  const child = spawnCli(['log', agent, '-n', '1', '--follow', '--json'], served.options());
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  const nextType = async () => JSON.parse((await lines.next()).value).entry.type;
  expect(await nextType()).toBe('RunFinished');
  await served.client.pauseAgent({ agent });
  expect(await nextType()).toBe('AgentPaused');
  child.kill('SIGINT');
  expect(await once(child, 'close')).toEqual([0, null]);
});

test('after a search and an erasure, the text is gone and the exports verify', async () => {
  await served.ok('export --out before');
  const advice = await served.ok('search', { stdin: `${SECRET}\n` });
  expect(await served.ok(/Next: revline (.*)/.exec(advice)![1])).toContain('Erased 1 piece');
  expect(everyByteUnder(served.data).includes(SECRET)).toBe(false);
  expect(served.stderr).not.toContain(SECRET);

  await served.ok(`export --out after --run ${run}`);
  expect(await verify('after')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`run ${run} alone: 7 events`),
  });
  const events = readFileSync(path('after/events.jsonl'), 'utf8');
  writeFileSync(path('after/events.jsonl'), events.replace('"failed"', '"completed"'));
  expect(await verify('after')).toMatchObject({ code: 1, stderr: expect.stringMatching(/Position \d+: .*proof/) });

  await served.ok('export --out after');
  expect(readdirSync(path('after')).sort()).toEqual(['checkpoint', 'events.jsonl', 'leaf-hashes', 'verifier-key']);
  const { stdout } = await verify('after', '--since', 'before/checkpoint', '--json');
  expect(JSON.parse(stdout)).toMatchObject({ verified: true, erased: 1, run: null });
});

test('an erasure that a reader of the log holds up, and a kill cuts short, is finished at the next start', async () => {
  const pasted = 'another-pasted-key';
  const { number: revision } = await served.client.forkRevision({ agent, config: { instructions: pasted } });
  const [{ position }] = (await served.client.searchContent({ text: pasted })).items;
  const reader = new Database(join(served.data, 'logs/default.sqlite'), { readonly: true });
  reader.exec('BEGIN').prepare('SELECT count(*) FROM entries').get();
  expect((await served.run(`erase ${position} --reason Pasted`)).stderr).toContain('has not cleared it');
  await served.stop('SIGKILL');
  reader.close();
  expect(everyByteUnder(served.data).includes(pasted)).toBe(true);

  await served.start();
  expect(everyByteUnder(served.data).includes(pasted)).toBe(false);
  expect((await served.client.getRevision({ agent, revision })).config).toBeNull();
});

test('a damaged or missing export exits 1 with a message, and an operator cannot export', async () => {
  await served.ok('export --out damaged');
  const lines = readFileSync(path('damaged/events.jsonl'), 'utf8').split('\n');
  writeFileSync(path('damaged/events.jsonl'), lines.with(3, lines[3].replace('"actor":"', '"actor":"x')).join('\n'));
  expect(JSON.parse((await verify('damaged', '--json')).stdout)).toMatchObject({ verified: false, position: 3 });
  writeFileSync(path('damaged/events.jsonl'), Buffer.from([0xff, 0x1b, 0]));
  expect(await verify('damaged')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: .*Position 0: line 1 .*\n$/),
  });
  expect(await verify('nowhere')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/^error: .*nowhere.checkpoint.*\n$/),
  });
  const { token } = await served.client.addMember({ name: 'ops-1', role: 'operator' });
  expect((await served.run('export --out refused', { env: { REVLINE_TOKEN: token } })).code).toBe(1);
  expect(existsSync(path('refused'))).toBe(false);
});

test('a backup of a busy server restores, on record, and its views rebuild', async () => {
  await served.client.resumeAgent({ agent });
  const other = await served.client.createWorkspace({ name: 'other' });
  let busy = true;
  const writing = (async () => {
    while (busy) await served.client.requestRun({ agent, input: 'busy' });
  })();
  const backup = await served.json('backup --out backup --with-key').finally(() => (busy = false));
  await writing;
  expect(backup).toMatchObject({ workspaces: 2, key: 'included' });
  expect(await served.json('backup --out keyless')).toMatchObject({ key: 'left-out' });
  expect(readdirSync(path('keyless'), { recursive: true }).sort()).toEqual([
    'logs',
    'logs/default.sqlite',
    'logs/other.sqlite',
  ]);
  expect((await served.run('backup --out backup')).stderr).toContain('not empty');
  expect((await served.run('rebuild')).stderr).toContain('Another Revline process');
  await served.client.pauseAgent({ agent });
  await served.client.getCheckpoint();

  await served.stop();
  rmSync(join(served.data, 'logs'), { recursive: true });
  cpSync(path('backup/logs'), join(served.data, 'logs'), { recursive: true });
  expect(await served.json('rebuild')).toEqual({ workspaces: 2, events: backup.events });
  await expect(served.start()).rejects.toThrow('--restored');
  await served.start(['--restored', 'The disk failed']);
  await served.ok('export --out restored');
  expect(await verify('restored')).toMatchObject({ code: 0, stdout: expect.stringContaining('from a backup') });
  expect(await served.ok('log --workspace other', { env: { REVLINE_TOKEN: other.token } })).toContain(
    'The disk failed',
  );
}, 120_000);
