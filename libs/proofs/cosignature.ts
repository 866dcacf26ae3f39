// https://c2sp.org/tlog-cosignature
import { verify } from 'node:crypto';
import { NoteError, type Verifier } from './note-keys.js';
import { signaturesBy } from './signed-note.js';

const TIME_BYTES = 8;
/** The end of the year 9999. */
const LAST_SECOND = 253_402_300_799n;

export interface Cosignature {
  /** By the witness's clock. */
  time: string;
  /** As it stands in a note, with its line end. */
  line: string;
}

/** This witness's cosignature on a checkpoint. Undefined if the note has none. Throws only NoteError. */
export function cosignatureOn(note: string, witness: Verifier): Cosignature | undefined {
  const { text, signatures } = signaturesBy(note, witness);
  const [bytes] = signatures;
  if (!bytes) return undefined;
  const seconds = bytes.length > TIME_BYTES ? bytes.readBigUInt64BE() : undefined;
  const message = Buffer.from(`cosignature/v1\ntime ${seconds}\n${text}`);
  if (!seconds || seconds > LAST_SECOND || !verify(null, message, witness.publicKey, bytes.subarray(TIME_BYTES)))
    throw new NoteError(`The cosignature of ${witness.name} does not match the checkpoint.`);
  return {
    time: new Date(Number(seconds) * 1000).toISOString(),
    line: `— ${witness.name} ${Buffer.concat([witness.id, bytes]).toString('base64')}\n`,
  };
}
