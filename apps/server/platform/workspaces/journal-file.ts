import {
  appendFileSync,
  closeSync,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readFileSync,
  readSync,
  renameSync,
  writeSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { crc32 } from 'node:zlib';
import type { EntryText } from '#libs/event-log/event-log';
import { NO_PROGRESS, type Progress } from '#libs/event-log/format';
import { privateFile, privateFolder } from '#libs/private-files/private-files';
import { fileNameFor } from '#libs/sqlite/files';

/** How far a node has seen a log, with a checksum of all its entries up to there. */
export interface Mark extends Progress {
  checksum: number;
}

export const NO_MARK: Mark = { ...NO_PROGRESS, checksum: 0 };
const MARK_BYTES = 160;
const UNDONE = '.undone';

export function checksumOf(entries: EntryText[], earlier: number): number {
  return entries.reduce((checksum, entry) => crc32(entry, checksum), earlier);
}

function asLine(text: string): string {
  return `${crc32(text)} ${text}`;
}

/** Undefined for a line that is damaged, as a power cut can leave one. */
function textOf(line: string): string | undefined {
  const text = line.slice(line.indexOf(' ') + 1).trimEnd();
  return asLine(text) === line.trimEnd() ? text : undefined;
}

export function readMark(path: string): Mark {
  if (!existsSync(path)) return NO_MARK;
  const [descriptor, bytes] = [openSync(path, 'r'), Buffer.alloc(MARK_BYTES)];
  try {
    const text = textOf(bytes.toString('utf8', 0, readSync(descriptor, bytes)));
    return text === undefined ? NO_MARK : (JSON.parse(text) as Mark);
  } finally {
    closeSync(descriptor);
  }
}

/** Lines with checksums. The first is the mark, which is overwritten in place. The others are entries, which are added. */
export class JournalFile {
  readonly markAtOpening: Mark;
  private readonly descriptor: number;

  constructor(private readonly path: string) {
    privateFolder(dirname(path));
    this.markAtOpening = readMark(path);
    this.descriptor = openSync(privateFile(path), 'r+');
  }

  /** It is not synced. It follows the log's own sync, so a power cut can leave it behind the log, but never ahead. */
  writeMark(mark: Mark): void {
    writeSync(this.descriptor, asLine(JSON.stringify(mark)).padEnd(MARK_BYTES), 0);
  }

  /** They are on the disk when it returns. */
  add(entries: EntryText[]): void {
    if (entries.length === 0) return;
    if (fstatSync(this.descriptor).size < MARK_BYTES) this.writeMark(NO_MARK);
    appendFileSync(this.path, entries.map((entry) => `\n${asLine(entry)}`).join(''), { flush: true });
  }

  /** Each once, in the order in which they were first added. */
  read(): { entries: EntryText[]; isDamaged: boolean } {
    const texts = readFileSync(this.path, 'utf8').split('\n').slice(1).map(textOf);
    return { entries: [...new Set(texts)].filter((text) => text !== undefined), isDamaged: texts.includes(undefined) };
  }

  close(): void {
    closeSync(this.descriptor);
  }
}

/** A restore undoes the workspaces made since the backup, which frees their names. A newer backup brings them back. */
export function setAsideOtherJournals(folder: string, workspaces: string[]): void {
  const kept = new Set(workspaces.map(fileNameFor));
  for (const file of readdirSync(folder)) {
    const name = basename(file, UNDONE);
    if (!kept.has(name)) renameSync(join(folder, file), join(folder, name + UNDONE));
    else if (!existsSync(join(folder, name))) renameSync(join(folder, file), join(folder, name));
  }
}
