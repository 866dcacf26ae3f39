import { kindOfPiece } from '#libs/domain/audit/source';
import type { EventLine } from './event-line.js';
import { Fault } from './fault.js';

/** Content that an export lacks. An erasure anywhere in the log accounts for a piece, so the verdict comes last. */
export class Absences {
  private readonly erasedSeals = new Set<string>();
  private readonly unexplained = new Map<string, { name: string; position: number; isSource: boolean }>();

  note({ entry, absent }: EventLine): void {
    for (const { name, seal } of absent) {
      const known = this.unexplained.get(seal);
      const isSource = kindOfPiece(entry, name) !== 'plain';
      // A seal that is also named as something other than source has no excuse.
      const replaces = !known || (known.isSource && !isSource);
      if (replaces && !this.erasedSeals.has(seal))
        this.unexplained.set(seal, { name, position: entry.position, isSource });
    }
    if (entry.type !== 'ContentErased') return;
    for (const seal of entry.data.seals) {
      this.erasedSeals.add(seal);
      this.unexplained.delete(seal);
    }
  }

  /** Counts distinct pieces. */
  settle(allowWithheld: boolean): { erased: number; withheld: number } {
    for (const { name, position, isSource } of this.unexplained.values()) {
      if (allowWithheld && isSource) continue;
      const advice = isSource ? ' If the server hides agent source, --allow-withheld excuses it.' : '';
      throw new Fault(`The piece "${name}" is missing, and no erasure accounts for it.${advice}`, position);
    }
    return { erased: this.erasedSeals.size, withheld: this.unexplained.size };
  }
}
