import { z } from 'zod';

/** The hex SHA-256 of a piece's RFC 8785 text. */
export const Seal = z.string().regex(/^[0-9a-f]{64}$/);
export type Seal = z.infer<typeof Seal>;

export const Piece = z.object({ salt: z.string(), value: z.unknown() });
export type Piece = z.infer<typeof Piece>;

/** Stands for text in an answer until the content reader opens it. An erased piece arrives as undefined. */
export class Sealed<Opened> {
  constructor(
    readonly seals: readonly Seal[],
    readonly open: (pieces: (Piece | undefined)[]) => Opened,
    /** Takes the place of `open` while source is hidden, gets the pieces whole, and answers for what it shows. */
    readonly whenHidden?: (pieces: (Piece | undefined)[]) => Opened,
  ) {}
}

/** A piece's value, or the part of it that `pick` takes. Null where there is none, or it was erased. */
export function sealed<Value, Part = Value>(
  seal: Seal | undefined,
  pick: (value: Value) => Part | undefined = (value) => value as unknown as Part,
): Sealed<Part | null> | null {
  if (seal === undefined) return null;
  return new Sealed([seal], ([piece]) => (piece ? (pick(piece.value as Value) ?? null) : null));
}

/** The same, but shown even while source is hidden. */
export function unhidden<Opened>({ seals, open }: Sealed<Opened>): Sealed<Opened> {
  return new Sealed(seals, open, open);
}

/** Tells an erased piece from none, and from one that is hidden. */
export function wasErased(seal: Seal | undefined): Sealable<boolean> {
  return seal !== undefined && unhidden(new Sealed([seal], ([piece]) => !piece));
}

/** An answer in which any part may still be sealed. */
export type Sealable<Value> =
  | Sealed<Value>
  | (Value extends Uint8Array ? Value : Value extends object ? { [Key in keyof Value]: Sealable<Value[Key]> } : Value);

/** An object that can be extended, since only its fields may be sealed. */
export type SealableFields<Shape> = { [Field in keyof Shape]: Sealable<Shape[Field]> };
