import { hash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { type Trust, verifyExport } from '#libs/verify/verify';
import { writeExport } from '../../apps/cli/features/audit/write-export.js';
import type { TestServer } from '../support/server.js';
import { until } from '../support/until.js';

/** The path of an operator's file that names these witnesses. */
export function naming({ data }: TestServer, ...witnesses: object[]) {
  writeFileSync(join(data, 'revline.json'), JSON.stringify({ witnesses }));
  return { config: join(data, 'revline.json') };
}

/** Well formed, and nobody's. */
export function someWitnessKey(name: string) {
  const key = Buffer.concat([Buffer.of(4), hash('sha256', name, 'buffer')]);
  return `${name}+${hash('sha256', Buffer.concat([Buffer.from(`${name}\n`), key])).slice(0, 8)}+${key.toString('base64')}`;
}

/** Lets time pass until the check holds. */
export function inTime<Result>(server: Pick<TestServer, 'clock'>, check: () => Promise<Result>): Promise<Result> {
  return until(async () => {
    await server.clock.advance(1000);
    return check();
  });
}

export const CURRENT = { behind: 0, problem: null };
export const failing = (code: string, words = '') => ({ problem: { code, detail: expect.stringContaining(words) } });

export function untilWitnesses(server: Pick<TestServer, 'clock' | 'admin'>, expected: object[]) {
  return inTime(server, async () => {
    const { witnesses } = await server.admin.getWitnesses();
    expect(witnesses).toMatchObject(expected);
    return witnesses;
  });
}

export async function exportTo(folder: string, client: Client, run?: string, receipt?: true) {
  const { verifierKey } = await writeExport(client, folder, run, { update() {} }, receipt);
  const read = (file: string) => (existsSync(join(folder, file)) ? readFileSync(join(folder, file)) : undefined);
  const files = () => ({
    checkpoint: read('checkpoint')!,
    proofs: read('proofs.json'),
    witnessed: read('witnessed.json'),
    events: () => createReadStream(join(folder, 'events.jsonl')),
  });
  const verify = (trust: Partial<Trust> = {}, swapped = {}) =>
    verifyExport({ ...files(), ...swapped }, { key: verifierKey, ...trust });
  return { read, verify };
}
