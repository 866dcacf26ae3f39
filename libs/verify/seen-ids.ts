import { hash } from 'node:crypto';

/** A set of ids, by 64 bits of their hashes. A `Set` takes several times the memory, and ends at 16 million. */
export class SeenIds {
  /** Open addressing, where 0 is a free slot. */
  private slots = new BigUint64Array(1024);
  private size = 0;

  /** Says whether the id is new. */
  add(id: string): boolean {
    if (!this.put(BigInt(`0x${hash('sha256', id).slice(0, 16)}`) || 1n)) return false;
    if (++this.size * 2 > this.slots.length) {
      const full = this.slots;
      this.slots = new BigUint64Array(full.length * 2);
      for (const key of full) if (key !== 0n) this.put(key);
    }
    return true;
  }

  private put(key: bigint): boolean {
    const { slots } = this;
    let at = Number(key % BigInt(slots.length));
    for (; slots[at] !== 0n; at = (at + 1) % slots.length) if (slots[at] === key) return false;
    slots[at] = key;
    return true;
  }
}
