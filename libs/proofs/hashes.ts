import { hash } from 'node:crypto';

export const HASH_BYTES = 32;

/** Node gives each digest an allocation of its own; by way of a string it lands in the shared pool, which is quicker. */
function sha256(data: string | Uint8Array): Buffer {
  return Buffer.from(hash('sha256', data, 'binary'), 'binary');
}

export function emptyRoot(): Buffer {
  return sha256('');
}

/** RFC 6962: SHA-256(0x00 ‖ entry). Text is hashed as UTF-8. */
export function leafHash(entry: string | Uint8Array): Buffer {
  return sha256(typeof entry === 'string' ? `\0${entry}` : Buffer.concat([Buffer.of(0), entry]));
}

const nodeInput = Buffer.alloc(1 + 2 * HASH_BYTES, 1);

/** RFC 6962: SHA-256(0x01 ‖ left ‖ right). */
export function nodeHash(left: Uint8Array, right: Uint8Array): Buffer {
  // The input is reused, so a short hash would be filled up with bytes of the call before.
  if (left.length !== HASH_BYTES || right.length !== HASH_BYTES) {
    throw new RangeError(`A hash has ${HASH_BYTES} bytes, but these have ${left.length} and ${right.length}.`);
  }
  nodeInput.set(left, 1);
  nodeInput.set(right, 1 + HASH_BYTES);
  return sha256(nodeInput);
}
