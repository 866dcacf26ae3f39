import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export const PRIVATE_FILE = 0o600;

/** A file name for any text. */
export function hashed(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

export function makeFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
}

/** A reader sees the old text or the new, and never a part. */
export function replaceFile(path: string, text: string): void {
  const draft = `${path}.${randomUUID()}.tmp`;
  makeFolder(dirname(path));
  try {
    writeFileSync(draft, text, { mode: PRIVATE_FILE });
    renameSync(draft, path);
  } finally {
    removeFile(draft);
  }
}

export function readFile(path: string): string {
  return readFileSync(path, 'utf8');
}

export function removeFile(path: string): void {
  rmSync(path, { force: true });
}

/** Undefined where it fails, as when another process was first. */
export function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
