import { describe, expect, test } from '@jest/globals';
import { NoteError, parseVerifierKey, signerFromSeed } from './note-keys.js';
import { MAX_NOTE_BYTES, openNote, signNote } from './signed-note.js';

const signer = signerFromSeed('example.com/log', Buffer.alloc(32, 1));
const note = signNote('Some text.\n', signer);
const signatureLine = (signed: string) => signed.slice(signed.lastIndexOf('\n\n') + 2);

describe('published examples', () => {
  test('the example of c2sp.org/signed-note verifies', () => {
    const key = 'example.com/foo+530d903a+AekyeRrm56hApGFkyQR4ZCbV54Id2LKaANYcrnKv3U2k';
    const example =
      'This is an example message.\n\n— example.com/foo ' +
      'Uw2QOkn8srV1yJGh2VYRlL1Tnagv1YEq6TfXppzi2ONncAlTgK7Ztg1ERYNZXsYjOBH3mFXmRKuwHjG1Yu72IneyaQM=\n';
    expect(openNote(example, parseVerifierKey(key))).toBe('This is an example message.\n');
    expect(parseVerifierKey(key).verifierKey).toBe(key);
  });

  test('the example key of golang.org/x/mod/sumdb/note gives the same verifier key and signature here', () => {
    const seed = Buffer.from('AYEKFALVFGyNhPJEMzD1QIDr+Y7hfZx09iUvxdXHKDFz', 'base64').subarray(1);
    const example = signerFromSeed('PeterNeumann', seed);
    const text =
      "If you think cryptography is the answer to your problem,\nthen you don't know what your problem is.\n";
    expect(example.verifierKey).toBe('PeterNeumann+c74f20a3+ARpc2QcUPDhMQegwxbzhKqiBfsVkmqq/LDE4izWy10TW');
    expect(signNote(text, example)).toBe(
      `${text}\n— PeterNeumann ` +
        'x08go/ZJkuBS9UG/SffcvIAQxVBtiFupLLr8pAcElZInNIuGUgYN1FFYC2pZSNXgKvqfqdngotpRZb6KE6RyyBwJnAM=\n',
    );
  });
});

describe('a note', () => {
  test('keeps empty lines, and lines that look like signatures, in its text', () => {
    const text = `è subito\n\n${signatureLine(note)}\n`;
    expect(openNote(Buffer.from(signNote(text, signer)), signer)).toBe(text);
  });

  test('may carry signatures of unknown keys, even of the same name or id, and large ones', () => {
    const sameName = signatureLine(signNote('Other text.\n', signerFromSeed(signer.name, Buffer.alloc(32, 2))));
    const sameId = `— witness ${Buffer.concat([signer.id, Buffer.alloc(5000)]).toString('base64')}\n`;
    expect(openNote(`Some text.\n\n${sameName}${sameId.repeat(16)}${signatureLine(note)}`, signer)).toBe(
      'Some text.\n',
    );
  });

  test.each([
    ['changed text', note.replace('Some', 'Same'), 'changed after it was signed'],
    ['a second, false signature', note + signatureLine(signNote('Other.\n', signer)), 'does not match'],
    ['a short signature', `a\n\n— ${signer.name} ${btoa(signer.id.toString('binary') + 'x')}\n`, 'does not match'],
    ['another key', signNote('a\n', signerFromSeed(signer.name, Buffer.alloc(32, 2))), 'not signed by the key'],
    ['nothing in it', '', 'is empty'],
    ['Windows line ends', note.replaceAll('\n', '\r\n'), 'Windows line ends'],
    ['a byte-order mark', Buffer.from(`\uFEFF${note}`), 'byte-order mark'],
    ['UTF-16', Buffer.from(`\uFEFF${note}`, 'utf16le'), 'not UTF-8'],
    ['no last line end', note.trimEnd(), 'does not end with a line end'],
    ['an empty last line', `${note}\n`, 'ends with an empty line'],
    ['no signatures', 'Some text.\n', 'no empty line'],
    ['a tab', `\t${note}`, 'control character'],
    ['a lone surrogate', `\ud800${note}`, 'broken Unicode'],
    ['a hyphen for the dash', note.replace('—', '-'), 'Signature line 1'],
    ['unpadded base64', note.replace('=\n', '\n'), 'Signature line 1'],
    ['a key id and no signature', `${note}— witness AAAAAA==\n`, 'Signature line 2'],
    ['a plus in a name', `${note}— a+b AAAAAAAA\n`, 'Signature line 2'],
    ['too many signatures', note + '— witness AAAAAAAA\n'.repeat(100), 'at most 100 signatures'],
    ['too many bytes', 'a'.repeat(MAX_NOTE_BYTES) + note, 'at most 1048576 bytes'],
  ])('with %s is refused, and the cause is named', (_, damaged, cause) => {
    expect(() => openNote(damaged, signer)).toThrow(NoteError);
    expect(() => openNote(damaged, signer)).toThrow(cause);
  });

  test.each(['', 'no line end', 'bell\x07\n'])('is not made of the text %j', (text) => {
    expect(() => signNote(text, signer)).toThrow(NoteError);
  });
});

describe('a key', () => {
  test('is read back in any script, with a plus in its base64, and with space around it', () => {
    const signers = Array.from({ length: 12 }, (_, fill) => signerFromSeed('revline/請求書', Buffer.alloc(32, fill)));
    expect(signers.some(({ verifierKey }) => verifierKey.split('+').length > 3)).toBe(true);
    for (const each of signers) {
      expect(openNote(signNote('a\n', each), parseVerifierKey(`\uFEFF ${each.verifierKey}\r\n`))).toBe('a\n');
    }
  });

  test.each([
    ['a file name', './export/verifier-key', 'not a verifier key'],
    ['cut short', signer.verifierKey.slice(0, -4), 'copied whole'],
    ['of another type', `a+00000000+${Buffer.alloc(33, 2).toString('base64')}`, 'Ed25519'],
    ['renamed', `x${signer.verifierKey}`, 'id does not match'],
  ])('that is %s is refused', (_, text, cause) => {
    expect(() => parseVerifierKey(text)).toThrow(cause);
  });

  test.each(['', 'a b', 'a+b', 'a\u00a0b', 'a\nb', 'a\x1bb'])('cannot be named %j', (name) => {
    expect(() => signerFromSeed(name, Buffer.alloc(32))).toThrow('A key name must not');
  });

  test('needs a seed of 32 bytes', () => {
    expect(() => signerFromSeed('a', Buffer.alloc(64))).toThrow('A seed has 32 bytes, but this one has 64.');
  });
});
