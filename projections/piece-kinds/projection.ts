import { kindOfPiece, type PieceKind } from '#libs/domain/audit/source';
import { EVENTS } from '#libs/domain/events';
import type { Event } from '#libs/domain/kernel/event';
import type { Seal } from '#libs/domain/kernel/sealed';
import { type Records, table } from '#libs/domain/kernel/state';
import { foldedProjection } from '#libs/projection-runner/folded';

export const pieceKinds = table<[seal: Seal], PieceKind>('piece_kinds');

const BY_SECRECY: PieceKind[] = ['plain', 'messages', 'configuration', 'source'];

/** Where events share a piece, it shows no more than it does in any of them, but a configuration stays one. */
function notePieces(state: Records, event: Event): void {
  for (const [name, seal] of Object.entries<Seal | undefined>(event.seals)) {
    if (seal === undefined) continue;
    const [known, kind] = [state.get(pieceKinds, [seal]), kindOfPiece(event, name)];
    if (known === undefined || (known !== 'configuration' && BY_SECRECY.indexOf(kind) > BY_SECRECY.indexOf(known)))
      state.put(pieceKinds, [seal], kind);
  }
}

/** What each piece is. Only a server that hides source keeps this view. */
export const pieceKindsView = foldedProjection({
  name: 'piece-kinds',
  version: 5,
  folds: [Object.fromEntries(Object.keys(EVENTS).map((type) => [type, notePieces]))],
  tables: [pieceKinds],
});
