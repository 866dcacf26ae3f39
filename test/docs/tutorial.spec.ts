import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { blocksOf, scriptOf, TUTORIAL } from './pages.js';
import { Reader } from './reader.js';

const reader = new Reader();
afterAll(() => reader.leave());

const FILE = /Save this\sas\s`(.+)`:\n\n```\w+\n([^]*?)^```$/gm;
const escaped = (text: string) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&');
/** In quoted output, `…` stands for anything. */
const patternOf = (quote: string) =>
  new RegExp(
    quote
      .trim()
      .split(/\s*…\s*/)
      .map(escaped)
      .join('[^]*?'),
  );
/** The model need not take its time, and on a busy machine the last reports may. */
const atAnySpeed = (code: string) => code.replace('sleep(20)', 'sleep(0)').replace('close()', 'close(60_000)');

test('the tutorial does and prints what it says', async () => {
  for (const [, name, text] of readFileSync(TUTORIAL, 'utf8').matchAll(FILE)) reader.write(name, atAnySpeed(text));
  mkdirSync(join(reader.folder, 'node_modules'));
  symlinkSync(resolve('sdks/typescript'), join(reader.folder, 'node_modules/revline-sdk'));
  // With no stored release, an application waits for the current one, however slow the machine.
  const script = scriptOf(TUTORIAL)
    .replace(/^(.*\S) +# exits 1$/gm, 'exits_1 $1')
    .replaceAll(/^node /gm, () => 'REVLINE_STATE_DIR=$(mktemp -d "$PWD/state.XXXX") "$NODE" ');

  const screen = await reader.play(script);

  const quotes = blocksOf(TUTORIAL).filter(({ language }) => language === 'text');
  expect(quotes).toHaveLength(6);
  for (const { code } of quotes) expect(screen).toMatch(patternOf(code));
  const written = (name: string) => readFileSync(join(reader.folder, name), 'utf8');
  const [, ...refunds] = written('wrong-refunds.csv').trim().split('\n');
  expect(refunds).not.toEqual([]);
  for (const refund of refunds) expect(refund).toMatch(/,customer-\d+,.*,critical,refund,/);
  expect(written('postmortem.html')).toContain('Keep upset customers happy');
});
