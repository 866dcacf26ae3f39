// https://c2sp.org/signed-note
import { isUtf8 } from 'node:buffer';
import { sign, verify } from 'node:crypto';
import { decodeBase64, isKeyName, KEY_ID_BYTES, NoteError, type Signer, type Verifier } from './note-keys.js';

/** Both leave room for the 16 signatures of 5 kB each that the specification asks a verifier to accept. */
export const MAX_NOTE_BYTES = 1024 * 1024;
const MAX_SIGNATURES = 100;

interface Signature {
  name: string;
  id: Buffer;
  bytes: Buffer;
}

function checkText(text: string): void {
  if (text.includes('\r')) {
    throw new NoteError(
      'The note has carriage returns (Windows line ends). Save it with LF line ends, as it was signed.',
    );
  }
  if (/[^\n -\u{10ffff}]|\p{Cs}/u.test(text)) {
    throw new NoteError('The note holds a control character or broken Unicode, which a signed note cannot.');
  }
  if (!text.endsWith('\n')) throw new NoteError('The note does not end with a line end. It may have been cut short.');
}

function parseSignature(line: string, at: number): Signature {
  const [, name = '', encoded = ''] = /^— ([^ ]+) ([^ ]+)$/.exec(line) ?? [];
  const bytes = decodeBase64(encoded);
  if (!isKeyName(name) || bytes === undefined || bytes.length <= KEY_ID_BYTES) {
    throw new NoteError(`Signature line ${at + 1} of the note is not of the form "— NAME base64".`);
  }
  return { name, id: bytes.subarray(0, KEY_ID_BYTES), bytes: bytes.subarray(KEY_ID_BYTES) };
}

function parseNote(note: string): { text: string; signatures: Signature[] } {
  if (note === '') throw new NoteError('The note is empty.');
  if (Buffer.byteLength(note) > MAX_NOTE_BYTES) throw new NoteError(`A note has at most ${MAX_NOTE_BYTES} bytes.`);
  checkText(note);
  const split = note.lastIndexOf('\n\n');
  if (split === -1) throw new NoteError('The note has no empty line between its text and its signatures.');
  if (note.endsWith('\n\n')) throw new NoteError('The note ends with an empty line, where a signature must be last.');
  const lines = note.slice(split + 2, -1).split('\n');
  if (lines.length > MAX_SIGNATURES) throw new NoteError(`A note has at most ${MAX_SIGNATURES} signatures.`);
  return { text: note.slice(0, split + 1), signatures: lines.map(parseSignature) };
}

/** Signs a text that ends with a line end. */
export function signNote(text: string, signer: Signer): string {
  checkText(text);
  const signature = Buffer.concat([signer.id, sign(null, Buffer.from(text), signer.privateKey)]);
  return `${text}\n— ${signer.name} ${signature.toString('base64')}\n`;
}

/** A note's text, and what stands as this key's signatures on it, unchecked. */
export function signaturesBy(note: string, key: Verifier): { text: string; signatures: Buffer[] } {
  const { text, signatures } = parseNote(note);
  const known = signatures.filter(({ name, id }) => name === key.name && id.equals(key.id));
  return { text, signatures: known.map(({ bytes }) => bytes) };
}

/** The text of a note that this key signed. Signatures by other keys are ignored. Throws only NoteError. */
export function openNote(note: string | Buffer, verifier: Verifier): string {
  if (typeof note !== 'string' && !isUtf8(note))
    throw new NoteError('The note is not UTF-8. Save it as it was served.');
  const { text, signatures: known } = signaturesBy(note.toString(), verifier);
  const key = `${verifier.name}+${verifier.id.toString('hex')}`;
  if (known.length === 0) throw new NoteError(`The note is not signed by the key ${key}, but by another.`);
  if (known.every((bytes) => verify(null, Buffer.from(text), verifier.publicKey, bytes))) return text;
  throw new NoteError(
    text.startsWith('\uFEFF')
      ? 'The note starts with a byte-order mark, and its signature does not match. Save it as UTF-8 without one.'
      : `The signature by the key ${key} does not match: the note was changed after it was signed.`,
  );
}
