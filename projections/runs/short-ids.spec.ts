import { expect, test } from '@jest/globals';
import { runs } from '#libs/domain/runs/state';
import { fullRunId, shortIdFold } from './short-ids.js';

test('a short id that two runs share is refused, unless the caller sees only one of them', () => {
  const ids = new Map();
  const state = {
    get: (table, [key]) => (table === runs ? { agent: key.split('-')[0] } : ids.get(key)),
    put: (_table, [key], value) => ids.set(key, value),
  };
  for (const run of ['refunds-0123abcd', 'invoices-0123abcd']) shortIdFold.RunRequested(state, { data: { run } });
  const find = (agents) => fullRunId(state, { name: 'ops-1', role: 'operator', agents }, '0123ABCD');

  expect(() => find(undefined)).toThrow('ends in 0123ABCD: refunds-0123abcd, invoices-0123abcd. Give the whole id.');
  expect(find(['invoices'])).toBe('invoices-0123abcd');
  expect(() => find(['other'])).toThrow('There is no run 0123ABCD.');
});
