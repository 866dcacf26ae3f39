import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';
import { bucketOf, render, revisionFor, valuesFor } from '../../sdks/typescript/src/release.js';

const vectors = JSON.parse(readFileSync('sdks/vectors.json', 'utf8'));

test.each(vectors.render)('rendering: $name', ({ config, values, text, missing }) => {
  const rendered = () => render(config, valuesFor(config, values));
  if (missing) expect(rendered).toThrow(`: ${missing.join(', ')}.`);
  else expect(rendered()).toBe(text);
});

test('units fall into the buckets of the vectors', () => {
  const assigned = vectors.buckets.map(({ salt, unit, percent }) => {
    const release = { active: { number: 1 }, rollout: { salt, percent, candidate: { number: 2 } } };
    return { bucket: bucketOf(salt, unit), candidate: revisionFor(release, unit).number === 2 };
  });
  expect(assigned.length).toBeGreaterThan(0);
  expect(vectors.buckets).toMatchObject(assigned);
});
