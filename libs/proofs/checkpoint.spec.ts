import { describe, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { openCheckpoint, parseCheckpoint, signCheckpoint } from './checkpoint.js';
import { leafHash } from './hashes.js';
import { NoteError, parseVerifierKey, signerFromSeed } from './note-keys.js';
import { signNote } from './signed-note.js';

const origin = 'example.com/behind-the-sofa';
const signer = signerFromSeed(origin, Buffer.alloc(32, 7));
const root = 'CsUYapGGPo4dkMgIAUqom/Xajj7h2fB2MPA3j2jxq2I=';
const example = `${origin}\n20852163\n${root}\n`;
const head = { size: 20852163, root: Buffer.from(root, 'base64') };
const checkpoint = signCheckpoint(head, signer);

test('the example of c2sp.org/tlog-checkpoint is read and written to the byte', () => {
  expect(parseCheckpoint(example)).toEqual({ origin, ...head });
  expect(checkpoint.startsWith(`${example}\n— ${origin} `)).toBe(true);
});

test.each([0, 1, Number.MAX_SAFE_INTEGER])('a checkpoint of size %d opens with the published key', (size) => {
  const signed = signCheckpoint({ size, root: leafHash('a') }, signer);
  expect(openCheckpoint(signed, parseVerifierKey(signer.verifierKey))).toEqual({ origin, size, root: leafHash('a') });
});

test('extension lines are passed over', () => {
  expect(openCheckpoint(signNote(`${example}extension\n`, signer), signer)).toEqual({ origin, ...head });
});

test.each([
  ['two lines', `${origin}\n1\n`, 'three lines'],
  ['an empty extension line', `${example}\nextension\n`, 'none of them empty'],
  ...['01', '-1', '+1', '1e3', ' 1', '9007199254740992'].map((size) => [
    `the size "${size}"`,
    `${origin}\n${size}\n${root}\n`,
    'second line',
  ]),
  ['a short root', `${origin}\n1\nAAAA\n`, 'third line'],
  ['a root in URL-safe base64', example.replace('m/X', 'm_X'), 'third line'],
  ['another origin', example.replace('sofa', 'desk'), 'another log'],
])('a well-signed checkpoint with %s is refused', (_, text, cause) => {
  expect(() => openCheckpoint(signNote(text, signer), signer)).toThrow(cause);
});

test('a malformed tree head is never signed', () => {
  expect(() => signCheckpoint({ ...head, size: NaN }, signer)).toThrow(NoteError);
  expect(() => signCheckpoint({ ...head, root: Buffer.alloc(31) }, signer)).toThrow(NoteError);
});

describe('fuzzed', () => {
  const runs = { seed: 2, numRuns: 1500 };
  const scrap = fc.oneof(
    fc.constantFrom('', '\n', '\n\n', '\r', ' ', '+', '=', '— ', '0', '\0', '\x1b[2J', '\u009b', '\ud800', '\uFEFF'),
    fc.string({ unit: 'binary', maxLength: 4 }),
    fc.base64String({ maxLength: 8 }),
  );
  const damaged = (original: string) =>
    fc
      .array(fc.tuple(fc.nat(original.length), fc.nat(5), scrap), { minLength: 1, maxLength: 3 })
      .map((edits) =>
        edits.reduce((text, [at, cut, added]) => text.slice(0, at) + added + text.slice(at + cut), original),
      );

  /** What was read, or undefined after a refusal in one printable sentence. */
  function attempt<Result>(read: () => Result) {
    try {
      return read();
    } catch (error) {
      expect(error).toBeInstanceOf(NoteError);
      expect((error as Error).message).toMatch(/^[A-Z]\P{Cc}{15,200}\.$/u);
    }
  }

  test('a damaged note is refused, or is still the checkpoint that was signed', () => {
    const flipped = fc
      .tuple(fc.nat(Buffer.byteLength(checkpoint) - 1), fc.nat(7))
      .map(([at, bit]) =>
        Buffer.from(Buffer.from(checkpoint).map((byte, index) => (index === at ? byte ^ (1 << bit) : byte))),
      );
    const noise = fc.uint8Array().map((bytes) => Buffer.from(bytes));
    fc.assert(
      fc.property(fc.oneof(damaged(checkpoint), flipped, noise), (note) => {
        const opened = attempt(() => openCheckpoint(note, signer));
        if (opened) expect(opened).toEqual({ origin, ...head });
      }),
      runs,
    );
  });

  test('a damaged key is refused, or is still the same key', () =>
    fc.assert(
      fc.property(damaged(signer.verifierKey), (text) => {
        const verifier = attempt(() => parseVerifierKey(text));
        if (verifier) expect(verifier.verifierKey).toBe(signer.verifierKey);
      }),
      runs,
    ));

  test('a damaged checkpoint text is refused, or is read as exactly what it says', () =>
    fc.assert(
      fc.property(damaged(example), (text) => {
        const read = attempt(() => parseCheckpoint(text));
        if (read) expect(text.startsWith(`${read.origin}\n${read.size}\n${read.root.toString('base64')}\n`)).toBe(true);
      }),
      runs,
    ));
});
