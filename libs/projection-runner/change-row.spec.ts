import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { decodeChanges, encodeChanges } from './change-row.js';

const field = fc.constantFrom('a', 'b', 'constructor', '__proto__');
const value = fc.constantFrom(
  undefined,
  null,
  0,
  1,
  'x',
  [],
  {},
  { a: 1 },
  { a: 1, b: { a: 1 } },
  { a: 2, b: { b: [] } },
  { a: null, b: { a: 1, b: {} } },
);
const record = fc.oneof(
  { weight: 6, arbitrary: fc.array(fc.tuple(field, value), { maxLength: 4 }).map(Object.fromEntries) },
  fc.constantFrom(undefined, 0, false, 'text', [1]),
);

/** As it would come back from JSON, whatever the order of its fields. */
function stored(whole: unknown) {
  const parsed = whole === undefined ? undefined : JSON.parse(JSON.stringify(whole));
  return typeof parsed === 'object' ? [Array.isArray(parsed), Object.entries(parsed).sort()] : parsed;
}

test('every value comes back at its positions, as fields appear, change and go', () => {
  const property = fc.property(fc.array(record, { minLength: 1, maxLength: 8 }), (records) => {
    const values = records.map((each, index) => ({ born: index < 5 ? 0 : 10, from: 2 * index, record: each }));
    const text = encodeChanges(values);
    for (let position = 0; position < 2 * values.length; position++) {
      const expected = values[Math.floor(position / 2)];
      const { held, isLast } = decodeChanges(text, position);
      expect([held.from, stored(held.record), isLast]).toEqual([
        expected.from,
        stored(expected.record),
        expected === values.at(-1),
      ]);
      if (expected.record !== undefined) expect(held.born).toBe(expected.born);
    }
  });
  fc.assert(property, { seed: 5, numRuns: 1000 });
});
