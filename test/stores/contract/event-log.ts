import { randomUUID } from 'node:crypto';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import type { EventLog, Store } from '#libs/event-log/event-log';
import { canonical, sealValue } from '#libs/event-log/format';

const AWKWARD = 'NUL \0, astral 🧾𝒳, decomposed e\u0301, \u2028, \uFEFF, "quoted", \'too\', \\u0000, {a,b}, $1, \r\n';

export const entries = (from: number, count: number, by = 'one') =>
  Array.from({ length: count }, (_, index) => canonical({ position: from + index, by }));

/** What every store promises. `connect` gives a store on the same place each time that one test calls it. */
export function eventLogContract(connect: () => Promise<Store>) {
  let store: Store;
  let name: string;
  let log: EventLog;

  async function reopen() {
    await log.close();
    store = await connect();
    log = await store.open(name);
  }

  beforeEach(async () => {
    name = `w-${randomUUID()}`;
    store = await connect();
    log = await store.open(name);
  });
  afterEach(() => log.close());

  test('a new log is empty', async () => {
    expect(await log.length()).toBe(0);
    expect(await log.read(0, 10)).toEqual([]);
  });

  test('positions are dense from 0, and read in order', async () => {
    expect(await log.append(0, entries(0, 1), [])).toBe('ok');
    expect(await log.append(1, entries(1, 11), [])).toBe('ok');
    expect(await log.length()).toBe(12);
    expect(await log.read(0, 100)).toEqual(entries(0, 12));
    expect(await log.read(9, 2)).toEqual(entries(9, 2));
    expect(await log.read(12, 5)).toEqual([]);
    expect(await log.read(40, 5)).toEqual([]);
  });

  test('entries are picked in the order asked for', async () => {
    const all = entries(0, 12);
    await log.append(0, all, []);
    expect(await log.pick([11, 2, 3, 0])).toEqual([all[11], all[2], all[3], all[0]]);
    expect(await log.pick([])).toEqual([]);
  });

  test.each([0, 2, 4, 50])('an append at %i to a log of 3 is a conflict, and writes nothing', async (at) => {
    await log.append(0, entries(0, 3), []);
    expect(await log.append(at, entries(at, 2, 'another'), [])).toBe('conflict');
    expect(await log.read(0, 100)).toEqual(entries(0, 3));
  });

  test('an append past the start of an empty log is a conflict', async () => {
    expect(await log.append(1, entries(1, 1), [])).toBe('conflict');
    expect(await log.length()).toBe(0);
  });

  test('of appends that race for a position, one wins whole', async () => {
    const rivals = Array.from({ length: 6 }, (_, rival) => entries(0, rival + 2, `rival-${rival}`));
    const outcomes = await Promise.all(rivals.map((sent) => log.append(0, sent, [])));
    expect(outcomes.toSorted()).toEqual([...Array(5).fill('conflict'), 'ok']);
    expect(await log.read(0, 100)).toEqual(rivals[outcomes.indexOf('ok')]);
  });

  test('sending the same again says ok and doubles nothing, even once the log has moved on', async () => {
    const piece = sealValue('note');
    await log.append(0, entries(0, 2), [piece]);
    expect(await log.append(0, entries(0, 2), [piece])).toBe('ok');
    await log.append(2, entries(2, 1), []);
    expect(await log.append(0, entries(0, 2), [piece])).toBe('ok');
    expect(await log.read(0, 100)).toEqual(entries(0, 3));
    expect(await log.contents([piece.seal])).toEqual(new Map([[piece.seal, piece.text]]));
  });

  test('an append that only begins like what is there is a conflict', async () => {
    await log.append(0, entries(0, 2), []);
    expect(await log.append(0, [...entries(0, 1), ...entries(1, 1, 'another')], [])).toBe('conflict');
    expect(await log.append(0, entries(0, 3), [])).toBe('conflict');
    expect(await log.length()).toBe(2);
  });

  test('a reader sees all of an append with its content, or none of it', async () => {
    const piece = sealValue('note');
    const appending = log.append(0, entries(0, 300), [piece]);
    let seen: string[] = [];
    for (let looks = 0; seen.length === 0 && looks < 5000; looks++)
      [seen] = [await log.read(0, 1000), await nextTurn()];
    expect(seen).toHaveLength(300);
    expect((await log.contents([piece.seal])).size).toBe(1);
    await appending;
  });

  test('entries and content come back byte for byte', async () => {
    const sent = [canonical({ text: AWKWARD }), '{"z":1e+21,"a":1.0, "a":12345678901234567890}'];
    const piece = sealValue(AWKWARD);
    await log.append(0, sent, [piece]);
    await reopen();
    expect(await log.read(0, 2)).toEqual(sent);
    expect(await log.contents([piece.seal])).toEqual(new Map([[piece.seal, piece.text]]));
  });

  test('an append may hold megabytes of entries and of content', async () => {
    const sent = [...entries(0, 1, '🧾'.repeat(300_000)), ...entries(1, 1500, 'x'.repeat(700))];
    const pieces = [sealValue('é🧾'.repeat(400_000)), ...Array.from({ length: 40 }, (_, index) => sealValue(index))];
    expect(await log.append(0, sent, pieces)).toBe('ok');
    expect(await log.append(0, sent, pieces)).toBe('ok');
    // Compared as booleans, since a failure would print megabytes.
    expect((await log.read(0, 2000)).join() === sent.join()).toBe(true);
    const found = await log.contents(pieces.map(({ seal }) => seal));
    expect(pieces.every(({ seal, text }) => found.get(seal) === text)).toBe(true);
  });

  test('content that was never there is left out', async () => {
    const [stored, absent] = [sealValue('stored'), sealValue('absent')];
    await log.append(0, entries(0, 1), [stored]);
    expect([...(await log.contents([absent.seal, stored.seal])).keys()]).toEqual([stored.seal]);
    expect((await log.contents([])).size).toBe(0);
  });

  test('two appends may bring the same piece', async () => {
    const piece = sealValue('shared');
    await log.append(0, entries(0, 1), [piece]);
    expect(await log.append(1, entries(1, 1), [piece])).toBe('ok');
    expect((await log.contents([piece.seal])).get(piece.seal)).toBe(piece.text);
  });

  test('erasing takes the chosen pieces and nothing else, and can be repeated', async () => {
    const [secret, kept] = [sealValue('secret'), sealValue('kept')];
    await log.append(0, entries(0, 2), [secret, kept]);
    await log.erase([secret.seal, sealValue('absent').seal]);
    await log.erase([secret.seal]);
    await reopen();
    expect([...(await log.contents([secret.seal, kept.seal])).keys()]).toEqual([kept.seal]);
    expect(await log.read(0, 10)).toEqual(entries(0, 2));
  });

  test('a late resend does not bring erased content back', async () => {
    const secret = sealValue('secret');
    await log.append(0, entries(0, 1), [secret]);
    await log.erase([secret.seal]);
    expect(await log.append(0, entries(0, 1), [secret])).toBe('ok');
    expect((await log.contents([secret.seal])).size).toBe(0);
  });

  test('a reopened log goes on where it was', async () => {
    await log.append(0, entries(0, 3), []);
    await reopen();
    expect(await log.length()).toBe(3);
    expect(await log.append(0, entries(0, 1, 'another'), [])).toBe('conflict');
    expect(await log.append(3, entries(3, 1), [])).toBe('ok');
  });

  test('workspaces share neither entries nor content, in any script', async () => {
    const piece = sealValue('ours');
    await log.append(0, entries(0, 2), [piece]);
    const other = await store.open(`${name}.請求書`);
    expect(await other.length()).toBe(0);
    expect((await other.contents([piece.seal])).size).toBe(0);
    await other.append(0, entries(0, 1, 'other'), []);
    await other.erase([piece.seal]);
    await other.close();
    expect(await log.read(0, 10)).toEqual(entries(0, 2));
    expect((await log.contents([piece.seal])).size).toBe(1);
  });

  test('a turn gives what its work gives, and outlives a failure', async () => {
    await expect(log.withTurn(() => Promise.reject(new Error('The work failed')))).rejects.toThrow('The work failed');
    expect(await log.withTurn(() => log.append(0, entries(0, 1), []))).toBe('ok');
    expect(await log.length()).toBe(1);
  });
}
