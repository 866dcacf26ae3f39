import { chmodSync, existsSync, mkdirSync, readdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

const OTHERS = 0o077;

/** Takes the rights of everybody but the owner from a file, or from a folder and all in it, where it exists. */
export function makePrivate(path: string): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats || (stats.mode & OTHERS) === 0) return;
  if (stats.isDirectory()) for (const name of readdirSync(path)) makePrivate(join(path, name));
  try {
    chmodSync(path, stats.mode & 0o700);
  } catch (error) {
    // Somebody else has set its rights, as for a key that is mounted into a container.
    if (!['EPERM', 'EROFS'].includes((error as NodeJS.ErrnoException).code ?? '')) throw error;
  }
}

export function privateFolder(path: string): string {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  makePrivate(path);
  return path;
}

/** Makes it if it is missing. SQLite would let everybody read it, and gives its mode to its `-wal` and `-shm` files. */
export function privateFile(path: string): string {
  // One that exists is not opened, since closing it would drop this process's locks on it.
  if (existsSync(path)) makePrivate(path);
  else writeFileSync(path, '', { flag: 'a', mode: 0o600 });
  return path;
}
