import { expect, test } from '@jest/globals';
import { allItems } from '#libs/api/client';
import { useServer } from '../support/server.js';

const server = useServer();

test('a page of a search ends early after much content, and the next takes up the rest', async () => {
  const { admin } = server;
  for (const letter of ['a', 'b']) await admin.uploadFile({ content: Buffer.alloc(5 * 2 ** 20, letter) });
  await admin.createQueue({ name: 'inbox' });
  await Promise.all(Array.from({ length: 110 }, () => admin.addCase({ queue: 'inbox', input: 'A needle' })));
  const search = (cursor?: string) => admin.searchContent({ text: 'a NEEDLE', ignoreCase: true, limit: 1000, cursor });

  const [first, positions] = [await search(), [] as number[]];
  expect(first.items.length).toBeLessThan(110);
  for await (const { position } of allItems(search)) positions.push(position);
  expect(positions).toEqual((await server.events({ type: 'CaseAdded' })).map(({ entry }) => entry.position));
});
