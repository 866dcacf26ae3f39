import { LRUCache } from 'lru-cache';
import { pacer } from '#libs/clock/pacing';
import { withoutSource } from '#libs/configuration/withheld';
import { isErased, lastErasureIn } from '#libs/domain/kernel/erased';
import { type Piece, type Seal, type Sealable, Sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { Content, EventLog } from '#libs/event-log/event-log';
import { withoutPrompts } from '#libs/transcripts/prompts';
import { pieceKinds } from '#projections/piece-kinds/projection';

const CACHE_BYTES = 8 * 1024 * 1024;
const CACHE_ENTRY_OVERHEAD = 200;

type Container = Record<string | number, unknown>;
type Slot = [container: Container, key: string | number, sealed: Sealed<unknown>];

interface Filling {
  /** Given where source is to be withheld. */
  kinds?: RecordReader;
  onOpened?: (seal: Seal) => void;
  /** Nobody will want these pieces again, so they stay out of the cache. */
  once?: boolean;
}

/**
 * The one place where seals become text. The state says what is erased, since the store may not have cleared it
 * yet, and another node's erasure does not touch this cache.
 */
export class ContentReader {
  /** A piece is parsed when it is first read. Pieces are shared, so never change one. */
  private readonly cache = new LRUCache<Seal, { text: string; piece?: Piece }>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ text }) => text.length + CACHE_ENTRY_OVERHEAD,
  });

  private cachedSinceErasure = 0;

  constructor(
    private readonly log: EventLog,
    private readonly state: () => RecordReader,
    /** Given only where source is hidden: what each piece is, as of the head. */
    private readonly pieceKinds?: () => Promise<RecordReader>,
  ) {}

  get hidesSource(): boolean {
    return this.pieceKinds !== undefined;
  }

  remember(contents: Content[]): void {
    for (const { seal, text } of contents) this.cache.set(seal, { text });
  }

  /** The piece, if it can be had without waiting. */
  peek(seal: Seal): Piece | undefined {
    this.noticeErasures();
    const cached = this.cache.get(seal);
    return cached && (cached.piece ??= JSON.parse(cached.text) as Piece);
  }

  /** Does the work again if an erasure came meanwhile, so that nothing opened before it is served after it. */
  async unerased<Result>(work: () => Promise<Result>): Promise<Result> {
    for (;;) {
      const erasure = this.noticeErasures();
      const result = await work();
      if (this.noticeErasures() === erasure) return result;
    }
  }

  /** A copy of the answer, with text wherever it was sealed, but without source that is hidden. */
  open<Value>(answer: Sealable<Value>): Promise<Value> {
    return this.pieceKinds?.().then((kinds) => this.fill(answer, { kinds })) ?? this.fill(answer);
  }

  /** For Revline's own work. What it gives must reach no answer and no plain piece. */
  openWhole<Value>(value: Sealable<Value>, filling?: Omit<Filling, 'kinds'>): Promise<Value> {
    return this.fill(value, filling);
  }

  private async fill<Value>(answer: Sealable<Value>, filling: Filling = {}): Promise<Value> {
    const { kinds, onOpened, once } = filling;
    const erasure = this.noticeErasures();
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
      const state = this.state();
      const stored = await this.log.contents([...new Set(missing)].filter((seal) => !isErased(state, seal)));
      if (this.noticeErasures() !== erasure) return this.fill(answer, filling);
      for (const [seal, text] of stored) {
        const piece = JSON.parse(text) as Piece;
        if (!once) this.cache.set(seal, { text, piece });
        pieces.set(seal, piece);
      }
    }
    if (onOpened) for (const seal of pieces.keys()) onOpened(seal);
    // Opening may work out a diff, and an answer may hold many.
    const pace = pacer();
    for (const [container, key, sealed] of slots) {
      const rest = pace();
      if (rest) await rest;
      if (rest && this.noticeErasures() !== erasure) return this.fill(answer, filling);
      const own = sealed.seals.map((seal) => pieces.get(seal));
      container[key] = kinds ? openHiding(sealed, own, kinds) : sealed.open(own);
    }
    return root.answer as Value;
  }

  private noticeErasures(): number {
    const latest = lastErasureIn(this.state());
    if (latest !== this.cachedSinceErasure) this.cache.clear();
    return (this.cachedSinceErasure = latest);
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

/** Source is missing, as if erased, and so is a piece of unknown kind. What is left of a piece has no salt. */
function shownOf(kinds: RecordReader, seal: Seal, piece: Piece | undefined): Piece | undefined {
  const kind = piece && kinds.get(pieceKinds, [seal]);
  if (kind === 'configuration') return { salt: '', value: withoutSource(piece?.value as object) };
  if (kind !== 'messages') return kind === 'plain' ? piece : undefined;
  const value = withoutPrompts(piece?.value);
  return value === piece?.value ? piece : { salt: '', value };
}

/** Only a `Sealed` that says what it shows of source gets to see any. */
function openHiding(sealed: Sealed<unknown>, pieces: (Piece | undefined)[], kinds: RecordReader): unknown {
  if (sealed.whenHidden) return sealed.whenHidden(pieces);
  return sealed.open(sealed.seals.map((seal, index) => shownOf(kinds, seal, pieces[index])));
}
