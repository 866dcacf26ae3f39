import { createHash } from 'node:crypto';

/** Uniform numbers in [0, 1) that follow from the seed alone: the output of SHAKE128, a block at a time. */
export function seededRandom(seed) {
  let blocks = 0;
  let block = Buffer.alloc(0);
  let offset = 0;
  return () => {
    if (offset === block.length) {
      block = createHash('shake128', { outputLength: 65_536 }).update(`${seed}/${blocks++}`).digest();
      offset = 0;
    }
    offset += 4;
    return block.readUInt32LE(offset - 4) / 2 ** 32;
  };
}
