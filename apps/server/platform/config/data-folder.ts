import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { makePrivate, privateFile } from '#libs/private-files/private-files';
import { fileNameFor } from '#libs/sqlite/files';
import { tryLock } from '#libs/sqlite/lock';

const SHORTEST_KEY = 32;

/** What a node keeps of one workspace, apart from its log. */
export type WorkspaceFiles = Record<'views' | 'checkpoint' | 'journal', string>;

/** The files of one node, held by one process at a time. */
export class DataFolder {
  readonly logs: string;
  /** All that can be rebuilt. */
  readonly views: string;
  /** The last checkpoint that this node signed of each log. */
  readonly checkpoints: string;
  /** What this node keeps of each log apart from it. */
  readonly journals: string;
  readonly keyFile: string;
  readonly adminTokenFile: string;

  private constructor(
    readonly path: string,
    readonly release: () => void,
  ) {
    this.logs = join(path, 'logs');
    this.views = join(path, 'views');
    this.checkpoints = join(path, 'checkpoints');
    this.journals = join(path, 'journals');
    this.keyFile = join(path, 'key');
    this.adminTokenFile = join(path, 'admin-token');
  }

  static take(given: string): DataFolder {
    const path = resolve(given);
    mkdirSync(path, { recursive: true, mode: 0o700 });
    const release = tryLock(privateFile(join(path, 'lock')));
    if (!release)
      throw new Error(`Another Revline process is using ${path}. Stop it, or choose another folder with --data.`);
    const folder = new DataFolder(path, release);
    // The folder itself may hold more than Revline's files, so it keeps its mode.
    [folder.logs, folder.views, folder.checkpoints, folder.journals, folder.keyFile, folder.adminTokenFile].forEach(
      makePrivate,
    );
    return folder;
  }

  filesOf(workspace: string): WorkspaceFiles {
    const under = (folder: string): string => join(folder, fileNameFor(workspace));
    return { views: under(this.views), checkpoint: under(this.checkpoints), journal: under(this.journals) };
  }

  /** The deployment's key: the one given, or the folder's own, which the first start makes. */
  key(given: string | undefined): string {
    const file = this.keyFile;
    if (given === undefined && !existsSync(file)) {
      if (existsSync(this.logs)) {
        throw new Error(
          `${this.path} holds a log but no key. Set REVLINE_KEY to the key that it was made with, or put back ${file}.`,
        );
      }
      writeSecret(file, randomBytes(32).toString('base64url'));
    }
    const key = given ?? readFileSync(file, 'utf8').trim();
    if (key.length < SHORTEST_KEY) {
      throw new Error(`${given === undefined ? file : 'REVLINE_KEY'} must hold at least ${SHORTEST_KEY} characters.`);
    }
    return key;
  }
}

/** Whole or not at all, and for the owner's eyes only. */
export function writeSecret(file: string, secret: string): void {
  writeFileSync(`${file}.new`, `${secret}\n`, { mode: 0o600, flush: true });
  renameSync(`${file}.new`, file);
}
