import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeEach } from '@jest/globals';

export const CRM_PROGRAM = fileURLToPath(new URL('crm-connector.js', import.meta.url));

/** An operator's file whose connector `crm` has `find_customer` (reads), `refund` and `delete_customer` (destructive). */
export class Crm {
  readonly folder = mkdtempSync(join(tmpdir(), 'revline-crm-'));
  /** The file's path, for `useServer({ config })`. */
  readonly config = join(this.folder, 'revline.json');

  /** Rewrites the file, with more settings for the connector and more keys beside `connectors`. */
  configure(settings: object = {}, file: object = {}) {
    const crm = { command: process.execPath, args: [CRM_PROGRAM], reads: ['find_customer'] };
    const connectors = { crm: { ...crm, destructive: ['delete_customer'], ...settings } };
    writeFileSync(this.config, JSON.stringify({ connectors, ...file }));
  }

  /** `down` keeps it from starting, `dropped` names a tool to leave out, and `release` ends calls that wait. */
  signal(name: 'down' | 'dropped' | 'release', text = '') {
    writeFileSync(join(this.folder, name), text);
  }

  /** What really reached it. */
  calls(name?: string): { name: string; input: Record<string, unknown>; token?: string }[] {
    const file = join(this.folder, 'calls.jsonl');
    const lines = existsSync(file) ? readFileSync(file, 'utf8').split('\n').slice(0, -1) : [];
    return lines.map((line) => JSON.parse(line)).filter((call) => name === undefined || call.name === name);
  }

  remove() {
    rmSync(this.folder, { recursive: true, force: true });
  }

  reset() {
    for (const name of ['calls.jsonl', 'down', 'dropped', 'release']) rmSync(join(this.folder, name), { force: true });
  }
}

/** Call it before `useServer`, so that the file is there when the server starts. */
export function useCrm(settings: object = {}, file: object = {}) {
  const crm = new Crm();
  beforeEach(() => {
    crm.reset();
    crm.configure(settings, file);
  });
  afterAll(() => crm.remove());
  return crm;
}
