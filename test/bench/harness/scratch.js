import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const undo = [];

export function onCleanUp(work) {
  undo.unshift(work);
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'revline-bench-'));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function cleanUp() {
  for (const work of undo.splice(0)) await work();
}
