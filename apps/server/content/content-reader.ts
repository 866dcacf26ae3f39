import { LRUCache } from 'lru-cache';
import { type Piece, type Seal, type Sealable, Sealed } from '#libs/domain/sealed';
import type { Content, EventLog } from '#libs/event-log/event-log';

const CACHE_BYTES = 8 * 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 200;

type Container = Record<string | number, unknown>;
type Slot = [container: Container, key: string | number, sealed: Sealed<unknown>];

/** The one place where seals become text. */
export class ContentReader {
  /** A piece is parsed when it is first read. Pieces are shared, so never change one. */
  private readonly cache = new LRUCache<Seal, { text: string; piece?: Piece }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ text }) => text.length + CACHE_ENTRY_OVERHEAD,
  });

  constructor(private readonly log: EventLog) {}

  remember(contents: Content[]): void {
    for (const { seal, text } of contents) this.cache.set(seal, { text });
  }

  /** A copy of the answer, with text wherever it was sealed. */
  async open<Value>(answer: Sealable<Value>): Promise<Value> {
    const slots: Slot[] = [];
    const root = copyFinding({ answer }, slots);
    const pieces = new Map<Seal, Piece>();
    const missing: Seal[] = [];
    for (const [, , { seals }] of slots) {
      for (const seal of seals) {
        const cached = this.cache.get(seal);
        if (cached) pieces.set(seal, (cached.piece ??= JSON.parse(cached.text) as Piece));
        else missing.push(seal);
      }
    }
    if (missing.length > 0) {
      for (const [seal, text] of await this.log.contents([...new Set(missing)])) {
        const piece = JSON.parse(text) as Piece;
        this.cache.set(seal, { text, piece });
        pieces.set(seal, piece);
      }
    }
    for (const [container, key, sealed] of slots)
      container[key] = sealed.open(sealed.seals.map((seal) => pieces.get(seal)));
    return root.answer as Value;
  }
}

function copyFinding(value: object, slots: Slot[]): Container {
  const copy = (Array.isArray(value) ? [...(value as unknown[])] : { ...value }) as Container;
  for (const key in copy) {
    const inner = copy[key];
    if (typeof inner !== 'object' || inner === null || inner instanceof Uint8Array) continue;
    if (inner instanceof Sealed) slots.push([copy, key, inner]);
    else copy[key] = copyFinding(inner, slots);
  }
  return copy;
}
