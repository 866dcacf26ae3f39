import { Frontier } from '#libs/proofs/frontier';
import { HASH_BYTES } from '#libs/proofs/hashes';
import type { TreeHead } from '#libs/proofs/verification';
import { readEventLine } from './event-line.js';
import { linesOf } from './lines.js';

/** Reads a file from its start, each time that it is called. */
export type Bytes = () => AsyncIterable<Uint8Array>;

async function* filledLines(file: Bytes): AsyncGenerator<string, void> {
  for await (const lines of linesOf(file())) yield* lines.filter((line) => /\S/.test(line));
}

/**
 * The first position, up to `through`, whose entry is not the one that was signed. The leaf hashes are believed only
 * if they give the signed root, so a forger can at most keep the position from being named.
 */
export async function firstChangedEntry(
  { events, leafHashes }: { events: Bytes; leafHashes: Bytes },
  checkpoint: TreeHead,
  through = checkpoint.size,
): Promise<number | undefined> {
  const tree = new Frontier();
  const lines = filledLines(events);
  let changed: number | undefined;
  try {
    for await (const text of filledLines(leafHashes)) {
      const leaf = Buffer.from(text, 'base64');
      if (leaf.length !== HASH_BYTES) return undefined;
      if (changed === undefined) {
        const line = tree.size <= through ? (await lines.next()).value : undefined;
        if (!line) return undefined;
        const read = readEventLine(line);
        // It was moved, which the fault itself says better.
        if (read.entry.position !== tree.size) return undefined;
        if (!read.leaf.equals(leaf)) changed = tree.size;
      }
      tree.append(leaf);
    }
  } finally {
    await lines.return();
  }
  return tree.size === checkpoint.size && tree.root().equals(checkpoint.root) ? changed : undefined;
}
