import { withoutSource } from '#libs/configuration/withheld';
import type { Piece, Seal, Sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { pieceKinds } from '#projections/piece-kinds/projection';

/** Source is missing, as if erased, and so is a piece of unknown kind. What is left of a configuration has no salt. */
function shownOf(kinds: RecordReader, seal: Seal, piece: Piece | undefined): Piece | undefined {
  const kind = piece && kinds.get(pieceKinds, [seal]);
  if (kind === 'configuration') return { salt: '', value: withoutSource(piece?.value as object) };
  return kind === 'plain' ? piece : undefined;
}

/** Only a `Sealed` that says what it shows of source gets to see any. */
export function openHiding(sealed: Sealed<unknown>, pieces: (Piece | undefined)[], kinds: RecordReader): unknown {
  if (sealed.whenHidden) return sealed.whenHidden(pieces);
  return sealed.open(sealed.seals.map((seal, index) => shownOf(kinds, seal, pieces[index])));
}
