import { type Checkpoint, openCheckpoint } from '#libs/proofs/checkpoint';
import { cosignatureOn } from '#libs/proofs/cosignature';
import type { Verifier } from '#libs/proofs/note-keys';
import { verifyConsistency } from '#libs/proofs/verification';
import type { Witnessed } from './export-format.js';
import { Fault, must } from './fault.js';

/** The events up to `position` existed by `time`, and this witness cosigns no history that differs in them. */
export interface Fixed {
  witness: string;
  position: number;
  time: string;
}

/** How much of the export's tree a witness has cosigned. */
export function fixedBy(witness: Verifier, { checkpoints }: Witnessed, own: Checkpoint, log: Verifier): Fixed {
  for (const { checkpoint, proof } of checkpoints) {
    const cosignature = cosignatureOn(checkpoint, witness);
    if (!cosignature) continue;
    const cosigned = openCheckpoint(checkpoint, log);
    const hashes = proof.map((hash) => Buffer.from(hash, 'base64'));
    must(
      verifyConsistency(cosigned, own, hashes),
      `The export's log does not begin with the ${cosigned.size} events that ${witness.name} cosigned. History was rewritten, or the proof was changed.`,
    );
    return { witness: witness.name, position: cosigned.size - 1, time: cosignature.time };
  }
  throw new Fault(`No checkpoint here is cosigned by ${witness.name}+${witness.id.toString('hex')}.`);
}
