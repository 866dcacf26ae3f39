import { execFileSync } from 'node:child_process';
import { mkdirSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { backUp } from '../../apps/server/maintenance/backup.js';
import { migrateBetween } from '../../apps/server/maintenance/migrate.js';
import { rebuildViews } from '../../apps/server/maintenance/rebuild.js';
import { collect, ON_SQLITE, useServer } from '../support/server.js';

const server = useServer({ ...ON_SQLITE, adminToken: undefined });
const openToOthers = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter(
    (name) => statSync(join(folder, name)).mode & 0o077,
  );

function folderOf755(name: string) {
  mkdirSync(join(server.data, name), { mode: 0o755 });
  return join(server.data, name);
}

test('nothing in a folder that others can enter is open to them, whichever command or version wrote it', async () => {
  await server.stop();
  const [data, backup, migrated] = ['data', 'backup', 'migrated'].map(folderOf755);
  await server.start({ data });
  expect(readdirSync(join(data, 'logs'))).toContain('default.sqlite-wal');
  expect(openToOthers(data)).toEqual([]);

  await server.stop();
  execFileSync('chmod', ['-R', 'go+rX', data]);
  await backUp(data, backup, { withKey: true });
  await server.start({ data });
  expect(openToOthers(data)).toEqual([]);

  await server.stop();
  await collect(migrateBetween(data, migrated));
  await rebuildViews(data, undefined, () => {});
  expect([data, backup, migrated].flatMap(openToOthers)).toEqual([]);
});
