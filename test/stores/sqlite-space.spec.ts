import { readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { sealValue } from '#libs/event-log/format';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { scratchFolder } from '../support/scratch.js';
import { entries } from './contract/event-log.js';

test('erased space is used again, and a piece that was moved for that leaves no copy', async () => {
  const folder = scratchFolder();
  const file = join(folder, 'default.sqlite');
  const log = await sqliteStore(folder).open('default');
  const [kept, sizes] = [[] as ReturnType<typeof sealValue>[], [] as number[]];
  let earlier: string[] = [];
  for (let round = 0; round < 12; round++) {
    const stays = (index: number) => index % 50 === 7;
    const pieces = Array.from({ length: 500 }, (_, index) =>
      sealValue(stays(index) ? 'stays'.repeat(20) : 'goes'.repeat((index * 37) % (index % 20 ? 300 : 3000))),
    );
    await log.append(round, entries(round, 1), pieces);
    await log.erase(earlier);
    earlier = pieces.filter((_, index) => !stays(index)).map(({ seal }) => seal);
    kept.push(...pieces.filter((_, index) => stays(index)));
    sizes.push(statSync(file).size);
  }
  expect(sizes[11]! / sizes[2]!).toBeLessThan(1.2);
  const seals = kept.map(({ seal }) => seal);
  expect([...(await log.contents(seals)).values()]).toEqual(kept.map(({ text }) => text));
  await log.erase(seals);
  expect(readFileSync(file).includes('staysstays')).toBe(false);
  await log.close();
  rmSync(folder, { recursive: true });
});
