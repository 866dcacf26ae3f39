import { nodeHash } from './hashes.js';
import { joinSubtrees, subtreesAt, type NodeAt } from './tree.js';

export type OnNode = (level: number, index: number, hash: Buffer) => void;

/** The right edge of a growing tree: all that is needed to append and to give the root, in O(log n) memory. */
export class Frontier {
  #size = 0;
  #subtrees: Buffer[] = [];

  /** Takes up a tree of `size` leaves from its stored nodes. */
  static restore(size: number, nodeAt: NodeAt): Frontier {
    const frontier = new Frontier();
    frontier.#subtrees = subtreesAt(size, nodeAt);
    frontier.#size = size;
    return frontier;
  }

  get size(): number {
    return this.#size;
  }

  /** Adds a leaf, and reports each inner node (level 1 and up) that it completes, lowest first. */
  append(leafHash: Buffer, onNode?: OnNode): void {
    let hash = leafHash;
    let level = 0;
    let kept = this.#subtrees.length;
    for (let index = this.#size; index % 2 === 1;) {
      hash = nodeHash(this.#subtrees[--kept]!, hash);
      index = (index - 1) / 2;
      level++;
      onNode?.(level, index, hash);
    }
    // Changed only now, so that a failure to store a node leaves the frontier as it was.
    this.#subtrees[kept] = hash;
    this.#subtrees.length = kept + 1;
    this.#size++;
  }

  root(): Buffer {
    return joinSubtrees(this.#subtrees);
  }
}
