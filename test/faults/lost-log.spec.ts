import { cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeEach, describe, expect, test } from '@jest/globals';
import { backUp } from '../../apps/server/maintenance/backup.js';
import { migrateBetween } from '../../apps/server/maintenance/migrate.js';
import { collect, ON_SQLITE, refusal, useServer } from '../support/server.js';

const server = useServer({ ...ON_SQLITE, logLevel: 'silent' });
const agent = 'invoices';
const LOG = 'logs/default.sqlite';
const path = (file: string) => join(server.data, file);
const lose = (...files: string[]) => files.forEach((file) => rmSync(path(file), { recursive: true, force: true }));

function change(file: string, edit: (bytes: Buffer) => unknown) {
  const bytes = readFileSync(path(file));
  edit(bytes);
  writeFileSync(path(file), bytes);
}

/** Leaves the files as they are at this moment, as a kill does. */
async function kill() {
  for (const folder of ['logs', 'journals']) cpSync(path(folder), path(`${folder}.killed`), { recursive: true });
  await server.stop();
  lose('logs', 'journals');
  for (const folder of ['logs', 'journals']) renameSync(path(`${folder}.killed`), path(folder));
}

beforeEach(async () => {
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay what is due.' } });
  await server.restart();
  await server.admin.pauseAgent({ agent });
});

describe('after a kill', () => {
  test.each([`${LOG}-wal`, 'logs'])('the loss of %s is refused until it is on record', async (file) => {
    await kill();
    lose(file, 'views');
    for (let start = 0; start < 2; start++) await expect(server.start()).rejects.toThrow(/seen 7 events.*--restored/);
    await server.start({ restored: 'The disk failed' });
    await server.restart();
    expect(await server.events({ type: 'LogRestored' })).toHaveLength(1);
  });

  test('a log that has lost events is not migrated either', async () => {
    const migrate = () => collect(migrateBetween(server.data, path('target')));
    await kill();
    lose(`${LOG}-wal`);
    await expect(migrate()).rejects.toThrow(/seen 7 events.*--restored/);
    await server.start({ restored: 'The disk failed' });
    await server.stop();
    expect(await migrate()).toMatchObject([{ events: 7, copied: 7 }]);
  });

  test('a -wal file that is put back ends the refusal', async () => {
    await kill();
    renameSync(path(`${LOG}-wal`), path('aside'));
    await expect(server.start()).rejects.toThrow('holds only 6');
    renameSync(path('aside'), path(`${LOG}-wal`));
    await server.start();
    expect((await server.admin.getAgent({ agent })).paused).toBe(true);
  });

  test('the loss of the log of another workspace is refused too', async () => {
    const acme = server.clientFor((await server.admin.createWorkspace({ name: 'acme' })).token, 'acme');
    await server.restart();
    await acme.changePolicy({ requireReview: true });
    await kill();
    lose('logs/acme.sqlite-wal');
    await server.start();
    expect((await refusal(acme.getPolicy())).detail).toContain('--restored');
  });

  test.each([
    ['whole', () => {}],
    ['behind the log', (bytes: Buffer, older: Buffer) => older.copy(bytes, 0, 0, 160)],
    ['torn', (bytes: Buffer, older: Buffer) => older.copy(bytes, 0, 0, 30)],
    ['all zeros', (bytes: Buffer) => bytes.fill(0)],
  ])('a journal that a power cut left %s refuses nothing, and guards the log again', async (_, spoil) => {
    const older = readFileSync(path('journals/default'));
    await server.admin.resumeAgent({ agent });
    await kill();
    change('journals/default', (bytes) => spoil(bytes, older));
    await server.start();
    await server.stop();
    lose('logs');
    await expect(server.start()).rejects.toThrow('seen 8 events');
  });
});

describe('a backup', () => {
  const backup = () => backUp(server.data, path('backup'), { withKey: false });
  const replace = (old: string, by: string) => (bytes: Buffer) => bytes.write(by, bytes.lastIndexOf(old));
  const lastEntry = replace(
    '"type":"AgentPaused","version":1,"workspace":"d',
    '"type":"AgentPaused","version":1,"workspace":"e',
  );

  test.each([
    ['a page overwritten', (bytes: Buffer) => bytes.fill(0x55, 4096, 8192), /sound copy/],
    ['a byte of an early entry changed', replace('"role":"admin"', '"role":"admim"'), /not as the server wrote/],
    ['a byte of the last entry changed', lastEntry, /not as the server wrote/],
    ['a byte of content changed', replace('Pay what', 'Say what'), /content of position 4/],
  ])('of a log with %s fails, and leaves nothing', async (_, spoil, message) => {
    await server.stop();
    change(LOG, spoil);
    await expect(backup()).rejects.toThrow(message);
    expect(existsSync(path('backup/logs'))).toBe(false);
  });

  test('confirms every event while the server runs, and sees a change under it', async () => {
    await server.restart();
    expect(await backup()).toMatchObject({ events: 7, unconfirmed: 0 });
    lose('backup');
    change(LOG, lastEntry);
    await expect(backup()).rejects.toThrow('not as the server wrote');
  });

  test('fails for a lost -wal file or workspace, and says what it could not confirm', async () => {
    await server.admin.createWorkspace({ name: 'acme' });
    await kill();
    lose('logs/acme.sqlite');
    await expect(backup()).rejects.toThrow('acme.sqlite');
    lose(`${LOG}-wal`, `${LOG}-shm`);
    await expect(backup()).rejects.toThrow('only 6 of the 8');
    lose('journals');
    expect(await backup()).toMatchObject({ events: 6, unconfirmed: 6 });
  });
});
