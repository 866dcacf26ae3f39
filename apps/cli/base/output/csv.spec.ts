import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { csvHeader, csvRow } from './csv.js';

const read = (text: string): string => parse(csvRow([text]))[0]![0]!;

test('a file begins with a byte order mark', () => expect(csvHeader(['a', 'b'])).toBe('\ufeffa,b\n'));

test('what a spreadsheet would work out or round stays text', () => {
  for (const text of ['=1+1', '+49 30 1234', '@sum', '12345678901234567890', '007', '1e5', '3-4', '1.50'])
    expect(read(text)).toBe(`'${text}`);
  for (const text of ['Mar 3', 'SEPT2', '12:30 PM', '$5']) expect(read(text)).toBe(`'${text}`);
  for (const text of ['4711', 'maria7', 'May', 'Zoë, "東京"', '2027-01-04T09:30:00.000Z'])
    expect(read(text)).toBe(text);
  expect(read('a;=1\nb')).toBe("a;'=1\\nb");
});

test('an over-long cell is cut between characters, and says so', () => {
  const cell = read(`x${'😀'.repeat(20_000)}`);
  expect(cell.length).toBeLessThan(32_767);
  expect(cell).toMatch(/😀… \(cut/u);
});
