import { LIMITS } from '#libs/configuration/limits';
import { Fault } from './error.js';

/** Twice a configuration's limit, which leaves room for indentation and comments. */
export const AGENT_FILE_BYTES = 2 * LIMITS.valueBytes;

/** A file's text, with no byte-order mark and with LF for every line end. */
export function textOf(bytes: Uint8Array): string {
  if (bytes.length > AGENT_FILE_BYTES) {
    throw new Fault(`The file is larger than the limit of ${AGENT_FILE_BYTES / 2 ** 20} MiB for an agent file.`);
  }
  return utf8Of(bytes).replace(/\r\n?/g, '\n');
}

export function utf8Of(bytes: Uint8Array): string {
  // UTF-16 with no byte-order mark can be valid UTF-8, but is full of NULs.
  if (bytes.includes(0)) throw new Fault('The file holds NUL bytes, as UTF-16 and binary files do. Save it as UTF-8.');
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new Fault('The file is not UTF-8 text. Save it as UTF-8.');
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}
