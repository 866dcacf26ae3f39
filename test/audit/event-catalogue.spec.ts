import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from '@jest/globals';

test('docs/events.md is up to date. If this fails, run `npm run docs:events`', () => {
  const generated = execFileSync(process.execPath, ['scripts/event-catalogue.js'], { encoding: 'utf8' });
  expect(readFileSync('docs/events.md', 'utf8')).toBe(generated);
});
