import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { GUIDES, PAGES, proseOf, REFERENCE } from './pages.js';

const matches = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found]) => found);
const linksOf = (page: string) => matches(proseOf(page), /\]\((?!https?:)([^)\s]+)\)/g);

function anchorsOf(page: string) {
  const headings = matches(proseOf(page), /^#+ (.+)/gm);
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(target) && (!anchor || anchorsOf(target).includes(anchor));
}

test('every link leads to a file, and to a heading in it', () => {
  const broken = (page: string) => linksOf(page).filter((link) => !leadsSomewhere(page, link));
  expect([...PAGES, ...REFERENCE].flatMap((page) => broken(page).map((link) => `${page}: ${link}`))).toEqual([]);
});

test('the README lists every guide', () => {
  expect(GUIDES.filter((guide) => !linksOf('README.md').includes(guide))).toEqual([]);
});

test('every script that a page has you run exists', () => {
  const { scripts } = JSON.parse(readFileSync('package.json', 'utf8'));
  const named = PAGES.flatMap((page) => matches(readFileSync(page, 'utf8'), /npm run (?:-s )?([\w:-]+)/g));
  expect(named).toContain('jest');
  expect(named.filter((name) => !(name in scripts))).toEqual([]);
});
