import { existsSync, readFileSync, renameSync } from 'node:fs';
import { rename, writeFile } from 'node:fs/promises';
import type { WitnessProblem } from '#libs/api/routes/audit/witnesses';
import { type Checkpoint, parseCheckpoint } from '#libs/proofs/checkpoint';
import { type Cosignature, cosignatureOn } from '#libs/proofs/cosignature';
import { NoteError } from '#libs/proofs/note-keys';
import type { WitnessSettings } from '../../platform/config/witness-settings.js';

export type Cosigned = Checkpoint & Cosignature & { note: string };

/** How one witness stands with one log, as this node knows it. It outlasts the workspace's closing. */
export class Standing {
  cosigned?: Cosigned;
  problem?: { code: WitnessProblem; cause: string; since: number };
  /** The closed workspace is not opened for this witness before then, by the monotonic clock. */
  reopenAt = 0;
  /** Until then, what is known of a workspace that has just opened may be older than what another node has. */
  firstAnswer?: Promise<void>;
  private readonly file: string;

  constructor(
    readonly witness: WitnessSettings,
    checkpointFile: string,
  ) {
    this.file = `${checkpointFile}.cosigned-${witness.key.id.toString('hex')}`;
    if (existsSync(this.file)) this.cosigned = this.read(readFileSync(this.file, 'utf8'));
  }

  get size(): number {
    return this.cosigned?.size ?? 0;
  }

  /** It is not synced to the disk: a witness cosigns again what a power cut loses. */
  async keep(note: string): Promise<void> {
    await writeFile(`${this.file}.new`, note, { mode: 0o600 });
    await rename(`${this.file}.new`, this.file);
    [this.cosigned, this.problem] = [this.read(note), undefined];
  }

  /** It no longer fits the log, and stays on the disk as evidence. */
  setAside(time: number): void {
    this.cosigned = undefined;
    if (existsSync(this.file)) renameSync(this.file, `${this.file}.undone-${time}`);
  }

  /** A damaged file counts as none. */
  private read(note: string): Cosigned | undefined {
    try {
      const cosignature = cosignatureOn(note, this.witness.key);
      return cosignature && { ...parseCheckpoint(`${note.split('\n\n')[0]}\n`), ...cosignature, note };
    } catch (error) {
      if (error instanceof NoteError) return undefined;
      throw error;
    }
  }
}
