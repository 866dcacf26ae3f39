// https://c2sp.org/tlog-checkpoint. A log's origin is the name of its key, as the specification recommends.
import { HASH_BYTES } from './hashes.js';
import { decodeBase64, isKeyName, NoteError, renamed, type Signer, type Verifier } from './note-keys.js';
import { isTreeSize } from './shape.js';
import { openNote, signNote } from './signed-note.js';
import type { TreeHead } from './verification.js';

export interface Checkpoint extends TreeHead {
  origin: string;
}

/** Reads the text of a checkpoint, without its signatures. Extension lines are passed over. Throws only NoteError. */
export function parseCheckpoint(text: string): Checkpoint {
  const lines = text.split('\n');
  if (lines.pop() !== '' || lines.length < 3 || lines.includes('')) {
    throw new NoteError('A checkpoint has three lines, none of them empty: its origin, tree size and root hash.');
  }
  const [origin, size, encodedRoot] = lines as [string, string, string];
  if (!/^(0|[1-9]\d*)$/.test(size) || !isTreeSize(Number(size))) {
    throw new NoteError("The checkpoint's second line is not a tree size: a number below 2^53 with no leading zero.");
  }
  const root = decodeBase64(encodedRoot);
  if (root?.length !== HASH_BYTES) throw new NoteError("The checkpoint's third line is not a SHA-256 hash in base64.");
  return { origin, size: Number(size), root };
}

export function signCheckpoint({ size, root }: TreeHead, signer: Signer): string {
  const text = `${signer.name}\n${size}\n${root.toString('base64')}\n`;
  // A signature cannot be taken back, so nothing is signed that a verifier would refuse.
  parseCheckpoint(text);
  return signNote(text, signer);
}

/** Opens a checkpoint of a log that may have changed its origin since, after a restore. Its public key stays what it was. */
export function openEarlierCheckpoint(note: Buffer, verifier: Verifier): Checkpoint {
  const [origin = ''] = note.toString().split('\n', 1);
  return openCheckpoint(note, isSameLog(origin, verifier.name) ? renamed(verifier, origin) : verifier);
}

/** An origin is `revline/WORKSPACE/LOG-ID`, with one more part once it has changed. */
export function isSameLog(left: string, right: string): boolean {
  return isKeyName(left) && left.split('/', 3).join('/') === right.split('/', 3).join('/');
}

/** The checkpoint in a note, if this key signed it for its own log. Throws only NoteError. */
export function openCheckpoint(note: string | Buffer, verifier: Verifier): Checkpoint {
  const checkpoint = parseCheckpoint(openNote(note, verifier));
  if (checkpoint.origin !== verifier.name) {
    throw new NoteError(`The checkpoint is of another log than ${verifier.name}, whose key signed it.`);
  }
  return checkpoint;
}
