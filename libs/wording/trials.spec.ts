import { expect, test } from '@jest/globals';
import { actionChanges } from './trials.js';

test('each way in which calls differ gets a sentence, and calls that are the same get none', () => {
  const same = {
    effect: null,
    base: 2,
    candidate: 2,
    added: [],
    dropped: [],
    changed: [],
    onlyCandidate: 0,
    onlyBase: 0,
  };
  const actions = [
    { ...same, tool: 'shop.refund', added: ['a', 'b', 'c'], onlyCandidate: 2, changed: ['d'] },
    { ...same, tool: 'shop.mail', dropped: ['a'], onlyBase: 1 },
    { ...same, tool: 'shop.find' },
  ];
  expect(actionChanges(actions, 'the active revision').map(({ text }) => text)).toEqual([
    'would call shop.refund in 2 examples where the active revision does not, and would call shop.refund more often in 1 example',
    'would call shop.refund with other arguments in 1 example',
    'would not call shop.mail in 1 example where the active revision does',
  ]);
});
