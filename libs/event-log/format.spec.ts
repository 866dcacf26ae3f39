import { expect, test } from '@jest/globals';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import { canonical } from './format.js';

function outcome(write, value) {
  try {
    return write(value);
  } catch {
    return 'refused';
  }
}

test("canonical JSON is the verifier's, to the byte, and refuses what that refuses", () => {
  const awkward = fc.string({
    unit: fc.constantFrom('\\', 'ud83d', '\ud83d', '\ude00', '"', '\n', '\uffff', '1', '0'),
  });
  const values = fc.oneof(
    fc.jsonValue({ stringUnit: 'binary' }),
    fc.dictionary(awkward, fc.oneof(awkward, fc.double(), fc.constant(undefined), fc.constant([undefined])), {
      maxKeys: 2,
    }),
    fc.constantFrom(NaN, Infinity, -0, 1n, new Date(0), JSON.parse('{"__proto__":1,"length":2,"toJSON":3}')),
  );
  fc.assert(
    fc.property(values, (value) => expect(outcome(canonical, value)).toBe(outcome(canonicalize, value))),
    { seed: 1, numRuns: 500 },
  );
});
