import { expect, test } from '@jest/globals';
import { TextFinder } from './text-finder.js';

test('with case ignored, every letter is found by its capital form', () => {
  const letters = Array.from({ length: 0x1f000 }, (_, code) => String.fromCodePoint(code)).filter((character) =>
    /\p{Changes_When_Casemapped}/u.test(character),
  );
  const missed = letters.filter((letter) => !new TextFinder(letter.toUpperCase(), true).isInText(`(${letter})`));
  expect(missed).toEqual([]);
});

test('a text that only begins alike is no match', () => {
  const start = 'The same thirty-two characters, and ';
  const finder = new TextFinder(`${start}one end`, true);
  expect(['ONE END', 'another'].map((end) => finder.isInText(start + end))).toEqual([true, false]);
});

test.each([
  ['utf8', 0],
  ['utf16le', 0],
  ['utf16le', 1],
] as const)('a file is searched as %s from byte %i, exactly or in any case', async (encoding, start) => {
  const file = Buffer.concat([Buffer.alloc(start), Buffer.from('The key is Größe-7.', encoding)]);
  expect(await new TextFinder('Größe-7').isInFile(file)).toBe(true);
  expect(await new TextFinder('GRÖSSE-7').isInFile(file)).toBe(false);
  expect(await new TextFinder('GRÖSSE-7', true).isInFile(file)).toBe(true);
  expect(await new TextFinder('GRÖSSE-8', true).isInFile(file)).toBe(false);
});
