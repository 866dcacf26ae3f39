import { expect, test } from '@jest/globals';
import { jsonKeepingDigits } from './json.js';

test.each([
  ['{"id": 820982911946154508}', { id: '820982911946154508' }],
  ['[-9007199254740993, 9007199254740992, 9007199254740991]', ['-9007199254740993', '9007199254740992', 2 ** 53 - 1]],
  ['{"a\\"9007199254740993": "\\\\", "b": 9007199254740993}', { 'a"9007199254740993': '\\', b: '9007199254740993' }],
  ['[9007199254740993.0, -9.007199254740993E+15, 6.02e23]', ['9007199254740993', '-9007199254740993', 6.02e23]],
  ['[0.12345678901234567, 1e21, "9007199254740993"]', [0.12345678901234566, 1e21, '9007199254740993']],
])('%s keeps the digits of its long integers', (text, value) => {
  expect(jsonKeepingDigits(text)).toEqual(value);
});

test('quoting does not make JSON of what is not', () => {
  expect(() => jsonKeepingDigits('{9007199254740993: 1}')).toThrow(SyntaxError);
});
