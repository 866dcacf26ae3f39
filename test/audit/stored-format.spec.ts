import { createHmac, hash, hkdfSync } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import canonicalize from 'canonicalize';
import { ADMIN_TOKEN, ON_SQLITE, useServer } from '../support/server.js';

const key = 'the key of this deployment, for tests';
const server = useServer({ ...ON_SQLITE, key });

function keyed(use: string, text: string) {
  const derived = Buffer.from(hkdfSync('sha256', key, 'default', `revline/${use}`, 32));
  return createHmac('sha256', derived).update(text).digest('hex');
}

test('a reader that knows only the manual can check a log and read it', async () => {
  const config = { instructions: 'Zahle 5 €.', title: '', tools: [], gates: [], criteria: [{ text: 'Is polite' }] };
  await server.admin.createAgent({ name: 'invoices', config }, { idempotencyKey: 'first' });
  await server.admin.uploadFile({ content: Buffer.from('rates') });
  const served = await server.events();
  const { components } = (await (await fetch(`${server.url}/openapi.json`)).json()) as {
    components: { schemas: object };
  };
  await server.stop();

  const db = new Database(join(server.data, 'logs/default.sqlite'));
  const texts = db.prepare<[], string>('SELECT entry FROM entries ORDER BY position').pluck().all();
  const pieces = db.prepare<[], string[]>('SELECT lower(hex(seal)), piece FROM content').raw().all();
  const example = /```sql\n([^`]+)```/.exec(readFileSync('docs/stored-format.md', 'utf8'))![1];
  const printed = db.prepare(example).raw().all();
  db.close();

  expect(texts).toEqual(served.map(({ entry }) => canonicalize(entry)));
  const servedPieces = served.flatMap(({ content }) => Object.values(content).map((piece) => canonicalize(piece)!));
  expect(pieces.sort()).toEqual(servedPieces.map((text) => [hash('sha256', text), text]).sort());
  for (const { entry } of served) expect(components.schemas).toHaveProperty([`Event.${entry.type}`]);

  const first = (type: string) => served.find(({ entry }) => entry.type === type)!.entry;
  const normal = '{"criteria":[{"severity":"medium","text":"Is polite"}],"instructions":"Zahle 5 €.","tools":[]}';
  expect(first('LogStarted')).toMatchObject({ position: 0, data: { format: 1, key: keyed('fingerprint', '') } });
  expect(first('TokenIssued').data.hash).toBe(keyed('token-hash', ADMIN_TOKEN));
  expect(first('RevisionSaved').data.hash).toBe(keyed('configuration', normal));
  expect(first('FileStored').data.file).toBe(keyed('file', 'rates'));
  expect(printed).toEqual([[first('RevisionSaved').position, 'invoices', 'Zahle 5 €.']]);
});
