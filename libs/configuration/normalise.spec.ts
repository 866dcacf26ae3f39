import { expect, test } from '@jest/globals';
import { normalise } from './normalise.js';

const instructions = 'Pay invoices.';

test('an empty field equals a missing one', () => {
  expect(normalise({ instructions, title: '', queues: [], limits: {}, extra: {} })).toEqual({ instructions });
});

test('an empty list of tools differs from a missing one', () => {
  expect(normalise({ instructions, tools: [] })).toEqual({ instructions, tools: [] });
});

test('a criterion is the same with or without its id and default severity', () => {
  const criteria = [{ id: 'x', text: 'Cites the order', severity: 'medium' as const }];
  expect(normalise({ instructions, criteria })).toEqual(
    normalise({ instructions, criteria: [{ text: 'Cites the order' }] }),
  );
});
