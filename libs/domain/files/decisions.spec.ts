import { expect, test } from '@jest/globals';
import { recorded, type StateReader } from '../kernel/state.js';
import { given, step } from '../testing/given.js';
import { agent, erasing, uploaded } from '../testing/steps.js';
import { storeFile } from './decisions.js';
import { files, hasWholeFile } from './state.js';

const CHUNK = 256 * 1024;
const chunksOf = (state: StateReader) => recorded(state, files, ['rates']).chunks;

test.each([
  [0, 0],
  [CHUNK, 1],
  [11 * CHUNK + 1, 12],
])('%i bytes are kept in %i pieces, in order', (bytes, count) => {
  const content = Buffer.alloc(bytes, 'A text whose length does not divide a chunk');
  given()
    .when(step(storeFile, 'rates', content, undefined))
    .thenExpect(({ state, pieces }) => {
      const chunks = chunksOf(state).map((seal) => Buffer.from(pieces.get(seal) as string, 'base64'));
      expect(chunks).toHaveLength(count);
      expect(Buffer.concat(chunks).equals(content)).toBe(true);
    });
});

test('the same bytes are stored once', () =>
  given()
    .when(uploaded('rates'), uploaded('rates'))
    .then(['FileStored', { file: 'rates', bytes: 5 }]));

test('to a scoped token, bytes that only others had are new, and share their pieces', () =>
  given(uploaded('rates'))
    .when(uploaded('rates', [agent]), uploaded('rates', [agent]))
    .thenExpect(({ pieces }, events) => {
      expect(events).toMatchObject([{ type: 'FileStored', data: { agents: [agent] } }]);
      expect(pieces.size).toBe(1);
    }));

test('an erased file is whole again once it is uploaded again', () => {
  const isWhole = (state: StateReader) => hasWholeFile(state, 'rates');
  given(uploaded('rates')).when(erasing(chunksOf)).thenReads(isWhole, false);
  given(uploaded('rates'), erasing(chunksOf)).when(uploaded('rates')).thenReads(isWhole, true);
});
