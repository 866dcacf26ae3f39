import { expect, test } from '@jest/globals';
import { sameConfiguration } from '#libs/configuration/normalise';

const instructions = 'Pay invoices.';

test('an empty field equals a missing one', () => {
  expect(sameConfiguration({ instructions }, { instructions, title: '', queues: [], limits: {}, extra: {} })).toBe(
    true,
  );
});

test('an empty list of tools differs from a missing one', () => {
  expect(sameConfiguration({ instructions }, { instructions, tools: [] })).toBe(false);
});

test('a criterion is the same with or without its id and default severity', () => {
  const criteria = [{ id: 'x', text: 'Cites the order', severity: 'medium' as const }];
  expect(sameConfiguration({ instructions, criteria }, { instructions, criteria: [{ text: 'Cites the order' }] })).toBe(
    true,
  );
});
