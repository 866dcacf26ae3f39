import { afterAll, expect, test } from '@jest/globals';
import { sealValue } from '#libs/event-log/format';
import { EsdbStandIn } from '../support/esdb.js';
import { useNodes } from './nodes.js';

const nodes = useNodes();
const store = await new EsdbStandIn().start();
afterAll(() => store.stop());

/** As an append leaves it that has not reached the log. */
function leavePiece(workspace: string) {
  const { seal, text } = sealValue('A pasted key');
  const stream = `revline.piece-${workspace}-${seal}`;
  store.data.append(stream, -1, [
    {
      id: crypto.randomUUID(),
      type: 'RevlineLastPart',
      contentType: 'application/octet-stream',
      data: Buffer.from(text),
    },
  ]);
  return stream;
}

test("an erasure deletes a piece that a crash left, but none that is named, may yet be, or is another's", async () => {
  const { admin } = await nodes.start(store.url);
  const [stray, foreign] = [leavePiece('default'), leavePiece('default-2')];
  const config = { instructions: 'Pay.' };
  await admin.createAgent({ name: 'invoices', config });
  const inFlight = leavePiece('default');
  await admin.eraseContent({ text: 'A pasted key', reason: 'To be sure' });
  expect([...store.data.tombstoned]).toEqual([stray]);
  expect([foreign, inFlight].map((stream) => store.data.streams.has(stream))).toEqual([true, true]);

  // The next sweep goes on from there.
  await admin.requestRun({ agent: 'invoices', input: 'Stays' });
  await admin.eraseContent({ text: 'A pasted key', reason: 'Once more' });
  expect([...store.data.tombstoned]).toEqual([stray, inFlight]);
});
