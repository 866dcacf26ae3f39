import { expect, test } from '@jest/globals';
import Database from 'better-sqlite3';
import fc from 'fast-check';
import { table } from '#libs/domain/kernel/state';
import { DisposableFile } from '#libs/event-log/disposable';
import { NO_PROGRESS } from '#libs/event-log/format';
import { FEW_KEYS } from './stored-table.js';
import { SCANNED_IN_MEMORY, WriteState } from './write-state.js';

const numbers = table<[key: number], number>('numbers');
const KEYS = [0, 1, 9, 10];

/** Keys that the scans stop short of, which decide whether those run in memory, in SQLite or now one and now the other. */
const ballast = fc.constantFrom(0, SCANNED_IN_MEMORY - 2, SCANNED_IN_MEMORY, FEW_KEYS - 2);
const BALLAST = -1;

const step = fc.oneof(
  fc.record({ key: fc.constantFrom(...KEYS), value: fc.option(fc.nat(), { nil: undefined }) }),
  fc.constant('scan' as const),
);
const command = fc.record({ steps: fc.array(step, { maxLength: 5 }), refused: fc.boolean() });
const group = fc.record({ commands: fc.array(command, { maxLength: 4 }), lost: fc.boolean(), flushed: fc.boolean() });

test('undoing a command or a group leaves no trace, whatever was scanned or flushed in between', () => {
  const property = fc.property(fc.array(group, { maxLength: 6 }), ballast, (groups, count) => {
    const state = new WriteState(new DisposableFile(new Database(':memory:'), 1));
    for (let key = 0; key < count; key++) state.put(numbers, [100 + key], BALLAST);
    state.flush(NO_PROGRESS);
    let committed = new Map<number, number | undefined>();
    for (const { commands, lost, flushed } of groups) {
      let inGroup = committed;
      state.beginGroup();
      for (const { steps, refused } of commands) {
        const mark = state.mark();
        const inCommand = new Map(inGroup);
        for (const next of steps) {
          if (next === 'scan') {
            const scanned = state.scan(numbers, [], 10).filter((value) => value !== BALLAST);
            expect(scanned).toEqual(KEYS.flatMap((key) => inCommand.get(key) ?? []));
            continue;
          }
          inCommand.set(next.key, next.value);
          if (next.value === undefined) state.delete(numbers, [next.key]);
          else state.put(numbers, [next.key], next.value);
        }
        if (refused) state.undoTo(mark);
        else inGroup = inCommand;
        expect(KEYS.map((key) => state.get(numbers, [key]))).toEqual(KEYS.map((key) => inGroup.get(key)));
        expect(KEYS.map((key) => state.committed.get(numbers, [key]))).toEqual(KEYS.map((key) => committed.get(key)));
      }
      if (lost) state.undoTo(0);
      else committed = inGroup;
      state.endGroup();
      if (flushed) state.flush(NO_PROGRESS);
    }
    state.close();
  });
  fc.assert(property, { seed: 7, numRuns: 600 });
});

test.each([FEW_KEYS, FEW_KEYS + 1, FEW_KEYS + 50])('a table of %i keys keeps and loses the right ones', (count) => {
  const file = new DisposableFile(new Database(':memory:'), 1);
  const keys = Array.from({ length: count }, (_, key) => key);
  const first = new WriteState(file);
  expect(first.get(numbers, [0])).toBeUndefined();
  for (const key of keys) first.put(numbers, [key], key);
  first.flush(NO_PROGRESS);
  for (const state of [first, new WriteState(file)]) expect(keys.map((key) => state.get(numbers, [key]))).toEqual(keys);

  const reopened = new WriteState(file);
  for (const key of keys) reopened.delete(numbers, [key]);
  reopened.flush(NO_PROGRESS);
  expect(new WriteState(file).scan(numbers, [], count)).toEqual([]);
  file.close();
});

test('records stay right when the cache overflows', () => {
  const texts = table<[key: string], string>('texts');
  const state = new WriteState(new DisposableFile(new Database(':memory:'), 1));
  const keys = [...'abcdefghijkl'];
  for (const round of ['1', '2']) {
    for (const key of keys) state.put(texts, [key], (key + round).padEnd(1024 * 1024));
    state.flush(NO_PROGRESS);
    expect(keys.map((key) => state.get(texts, [key])?.trim())).toEqual(keys.map((key) => key + round));
  }
  state.close();
});

test('a scan in memory finds what SQLite does, in the same order', () => {
  const pairs = table<[string, string], string[]>('pairs');
  const part = fc.constantFrom('a', 'a!', 'ab', 'b', 'é', '\ufb01', '\uffff', '😀', '𠀀');
  const pair = fc.tuple(part, part);
  const scan = fc.tuple(fc.array(part, { maxLength: 2 }), fc.integer({ min: 1, max: 20 }), part, fc.boolean());
  const property = fc.property(fc.array(pair, { maxLength: 20, size: 'max' }), scan, (keys, asked) => {
    const [prefix, limit, last, resumes] = asked;
    const [inMemory, inSqlite] = [1, SCANNED_IN_MEMORY + 1].map((others) => {
      const state = new WriteState(new DisposableFile(new Database(':memory:'), 1));
      for (let index = 0; index < others; index++) state.put(pairs, ['\u{10ffff}', String(index)], []);
      for (const key of keys) state.put(pairs, key, key);
      const found = state.scan(pairs, prefix, limit, resumes ? [...prefix, last] : undefined);
      state.close();
      return found.filter((record) => record.length > 0);
    });
    expect(inMemory).toEqual(inSqlite);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});
