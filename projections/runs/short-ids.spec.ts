import { expect, test } from '@jest/globals';
import { runs } from '#libs/domain/runs/state';
import { fullRunId, shortIdFold } from './short-ids.js';

test.each([1, 100_000])(
  'a short id that two runs share, %i events apart, is refused, unless the caller sees only one',
  (apart) => {
    const ids = new Map();
    const state = {
      position: apart,
      get: (table, key) => (table === runs ? { agent: key[0].split('-')[0] } : ids.get(key.join())),
      put: (_table, key, value) => ids.set(key.join(), value),
    };
    shortIdFold.RunRequested(state, { position: 0, data: { run: 'refunds-0123abcd' } });
    shortIdFold.RunRequested(state, { position: apart, data: { run: 'invoices-0123abcd' } });
    const find = (agents) => fullRunId(state, { name: 'ops-1', role: 'operator', agents }, '0123ABCD');

    expect(() => find(undefined)).toThrow('ends in 0123ABCD: refunds-0123abcd, invoices-0123abcd. Give the whole id.');
    expect(find(['invoices'])).toBe('invoices-0123abcd');
    expect(() => find(['other'])).toThrow('There is no run 0123ABCD.');
  },
);
