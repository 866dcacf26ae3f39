import { existsSync, readdirSync, readFileSync, renameSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { recordRestore } from '#libs/domain/audit/decisions';
import { originOf } from '#libs/domain/audit/origin';
import type { DataOf } from '#libs/domain/kernel/event';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { origin } from '#libs/domain/workspace/state';
import { UnusableLogError } from '#libs/event-log/format';
import type { Keys } from '#libs/keys/keys';
import { privateFolder } from '#libs/private-files/private-files';
import { parseCheckpoint, signCheckpoint } from '#libs/proofs/checkpoint';
import { type Signer, signerFromSeed } from '#libs/proofs/note-keys';
import { rootAt } from '#libs/proofs/tree';
import type { TreeHead } from '#libs/proofs/verification';
import { fileNameFor } from '#libs/sqlite/files';
import { merkleTree } from '#projections/merkle-tree/projection';
import { writeSecret } from '../config/data-folder.js';
import type { Workspace } from './workspace.js';

/** A new origin renames the key, and leaves its seed as it is. */
export function signerOf(state: RecordReader, keys: Keys): Signer {
  const seed = Buffer.from(keys.digest('checkpoint', recorded(state, origin, []).log), 'hex');
  return signerFromSeed(originOf(state, keys.workspace), seed);
}

/** Signs a log's checkpoints, and remembers the last in a file that is neither a view nor part of a backup. */
export class Checkpoints {
  private rememberedSize = 0;
  private knownSigner?: Signer;

  constructor(
    private readonly workspace: Pick<Workspace, 'name' | 'keys' | 'writer' | 'views' | 'tail' | 'runAsServer'>,
    private readonly file: string,
  ) {}

  get signer(): Signer {
    const { name, keys, writer } = this.workspace;
    if (this.knownSigner?.name !== originOf(writer.state, name)) this.knownSigner = signerOf(writer.state, keys);
    return this.knownSigner;
  }

  /** It is on disk before anybody has it. */
  async sign(size: number): Promise<string> {
    const note = signCheckpoint({ size, root: await this.rootAt(size) }, this.signer);
    if (size > this.rememberedSize) {
      privateFolder(dirname(this.file));
      writeSecret(this.file, note.trimEnd());
      this.rememberedSize = size;
    }
    return note;
  }

  /** Refuses a log that does not begin with what was last signed. */
  async requireContinued(): Promise<void> {
    const last = rememberedIn(this.file);
    const { name, tail } = this.workspace;
    if (last && !(await this.isContinued(last))) throw contradiction(this.file, name, last.size, tail.length);
    this.rememberedSize = last?.size ?? 0;
  }

  async recordRestore(reason: string, journal: DataOf<'LogRestored'>['journal']): Promise<void> {
    const last = rememberedIn(this.file);
    const contradicts =
      last && !(await this.isContinued(last)) ? { size: last.size, root: last.root.toString('base64') } : null;
    await this.workspace.runAsServer((context) => recordRestore(context, { contradicts, journal }, reason));
    await this.sign((await this.workspace.writer.head()) + 1);
  }

  async isContinued({ size, root }: TreeHead): Promise<boolean> {
    return size <= this.workspace.tail.length && root.equals(await this.rootAt(size));
  }

  private async rootAt(size: number): Promise<Buffer> {
    return rootAt(size, (await this.workspace.views.at([merkleTree], size - 1)).reader(merkleTree));
  }
}

/** The part of `requireContinued` that needs no view, for a workspace that is closed. */
export function requireSignedLength(file: string, name: string, length: number): void {
  const size = rememberedIn(file)?.size ?? 0;
  if (length < size) throw contradiction(file, name, size, length);
}

/** A restore undoes the workspaces made since the backup. Their checkpoints stay as evidence, and free their names. */
export function setAsideOtherCheckpoints(folder: string, workspaces: string[], time: number): void {
  const kept = new Set(workspaces.map(fileNameFor));
  for (const file of readdirSync(folder))
    if (!kept.has(file) && !file.includes('.')) renameSync(join(folder, file), join(folder, `${file}.undone-${time}`));
}

function rememberedIn(file: string): TreeHead | undefined {
  if (!existsSync(file)) return undefined;
  const [text] = readFileSync(file, 'utf8').split('\n\n');
  try {
    return parseCheckpoint(`${text}\n`);
  } catch (error) {
    throw new UnusableLogError(
      `The data folder's checkpoints/${basename(file)} is damaged. Put a checkpoint of this log there, or delete it to go on unchecked.`,
      { cause: error },
    );
  }
}

function contradiction(file: string, name: string, signed: number, length: number): UnusableLogError {
  const how = length < signed ? `holds only ${length}` : 'holds other events';
  return new UnusableLogError(
    `This node signed a checkpoint of ${signed} events of "${name}", but the log ${how}. If a backup was restored, start once with --restored REASON, which goes on record. If not, the log was tampered with: keep the data folder's checkpoints/${basename(file)} as evidence.`,
  );
}
