import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { PAGES, scriptOf, TUTORIAL } from './pages.js';
import { Reader } from './reader.js';
import { type Scene, SCENES, withRefunds } from './scenes.js';

let reader: Reader;
beforeEach(() => void (reader = new Reader()));
afterEach(() => reader.leave());

const usualScene: Scene = async () => void (await withRefunds(reader));

const pages = PAGES.filter((page) => page !== TUTORIAL && scriptOf(page));

test.each(pages)('the commands of %s run, from top to bottom', async (page) => {
  const placeholders = Object.entries((await (SCENES[page] ?? usualScene)(reader)) ?? {});
  const script = placeholders.reduce((text, [from, to]) => text.replaceAll(from, to), scriptOf(page));
  expect(await reader.play(`${script}echo The end`)).toContain('The end');
});

test.each(['revline pause absent', 'revline worker', 'curl http://127.0.0.1:7450/v1/workspaces/default/me'])(
  'a page with `%s` would fail',
  async (line) => {
    await reader.serve();
    await expect(reader.play(`${line}\necho The end`)).rejects.toThrow(/error/);
  },
);
