import { randomBytes } from 'node:crypto';
import { v7 } from 'uuid';

// Drawn in bulk: a call for 16 bytes costs more than hashing a small piece of content.
let pool = Buffer.alloc(0);
let used = 0;

export function sixteenRandomBytes(): Buffer {
  if (used === pool.length) [pool, used] = [randomBytes(4096), 0];
  return pool.subarray(used, (used += 16));
}

/** Ids sort by time, which keeps the indexes on them from slowing as they grow. */
export function newId(): string {
  return v7({ random: sixteenRandomBytes() });
}
