import { Fault } from '#libs/agent-file/error';
import { utf8Of } from '#libs/agent-file/text';
import { MAX_NOTE_BYTES } from '#libs/proofs/signed-note';
import { Failure } from '../../base/errors.js';
import { readBytes } from '../../base/local-files.js';

/**
 * A saved checkpoint as it was signed. Editors and mail change line ends, and the space around lines, none of which a
 * checkpoint has of its own. The signature is checked on what this gives, so nothing else can pass.
 */
export async function readCheckpointFile(path: string): Promise<Buffer> {
  try {
    const text = utf8Of(await readBytes(path, MAX_NOTE_BYTES));
    if (text.trim() === '') throw new Fault('The file is empty.');
    const lines = text.trim().split(/\r\n?|\n/);
    return Buffer.from(lines.map((line) => `${line.trim().replaceAll('\u00a0', ' ')}\n`).join(''));
  } catch (error) {
    throw error instanceof Fault ? new Failure(error.in(path).message) : error;
  }
}
