import { expect, test } from '@jest/globals';
import fc from 'fast-check';
import { earlierPlaces, keptLines } from './line-origins.js';

test('leaving out the common start and end keeps as many lines, each in its order', () => {
  const lines = fc.array(fc.constantFrom('a', 'b', 'c', ''), { maxLength: 8 });
  const property = fc.property(lines, lines, (earlier, later) => {
    const placeOf = earlierPlaces(earlier, later);
    const kept = [...later.keys()].filter((at) => placeOf(at) !== undefined);
    const places = kept.map((at) => placeOf(at)!);
    expect(places.map((place) => earlier[place])).toEqual(kept.map((at) => later[at]));
    expect(places).toEqual([...new Set(places)].sort());
    expect(kept).toHaveLength(keptLines(earlier, later).size);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
