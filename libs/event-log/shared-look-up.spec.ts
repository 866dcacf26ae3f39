import { setImmediate as nextTurn } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { sharedLookUp } from './shared-look-up.js';

test('callers that wait share one look-up, but never one that began before they came', async () => {
  const begun: ((value: number | Promise<number>) => void)[] = [];
  const lookUp = sharedLookUp(() => new Promise<number>((settle) => begun.push(settle)));
  const early = [lookUp(), lookUp()];
  while (begun.length < 1) await nextTurn();
  const late = [lookUp(), lookUp()];

  begun[0]!(Promise.reject(new Error('Away')));
  await Promise.all(early.map((answer) => expect(answer).rejects.toThrow('Away')));
  while (begun.length < 2) await nextTurn();
  begun[1]!(7);
  expect(await Promise.all(late)).toEqual([7, 7]);
  expect(begun).toHaveLength(2);
});
