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
