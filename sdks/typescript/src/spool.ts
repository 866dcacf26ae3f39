import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, openSync, readdirSync, renameSync, statSync, utimesSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, makeFolder, PRIVATE_FILE, readFile, removeFile, replaceFile } from './files.js';
import { messageOf, type Problems } from './problems.js';

/** The server's limit for a body, less room for what goes around the runs. */
export const LINE_BYTES = 2 * 2 ** 20 - 1024;
const BATCH_BYTES = 2 ** 20;
const BATCH_LINES = 500;
const MEMORY_BYTES = 8 * 2 ** 20;
/** A file that was touched more recently is probably being written or sent by another process. */
export const IDLE_MILLISECONDS = 5000;

/** Lines that go to the server together: a file, or what waits in memory because the disk did not take it. */
interface Filling {
  lines: number;
  bytes: number;
}

let made = 0;

/** Names sort in the order in which they were made. */
function newName(): string {
  return `${Date.now()}-${String(made++ % 1e6).padStart(6, '0')}-${randomBytes(8).toString('hex')}`;
}

function hasRoom({ lines, bytes }: Filling, more: number): boolean {
  return lines < BATCH_LINES && bytes + more <= BATCH_BYTES;
}

/**
 * Lines that wait to be sent, in batches. Any process may send any batch, since the server drops duplicates, so there are
 * no locks. No line is deleted unread, because a sender renames a file before it reads, and a writer checks after each
 * write that its file still has its name.
 */
export class Spool {
  private open?: Filling & { name: string; path: string; descriptor: number };
  private readonly inMemory = new Map<string, Filling & { text: string }>();
  private fillingMemory?: string;
  /** The batches that this process wrote or took, and has not settled. */
  private readonly mine = new Set<string>();
  private diskBytes?: number;

  constructor(
    private readonly folder: string,
    private readonly maxBytes: number,
    private readonly problems: Problems,
  ) {}

  get hasOwnWork(): boolean {
    return this.mine.size > 0;
  }

  /** Once it returns, the line outlives the process. It never throws. */
  append(line: string, what: string): void {
    const bytes = Buffer.from(`${line}\n`);
    if (bytes.length > LINE_BYTES) {
      return this.problems.count('dropped', 'too-large', `${what} is larger than 2 MiB, and is not recorded.`);
    }
    if (this.diskBytes === undefined) this.list();
    if (this.diskBytes! + bytes.length > this.maxBytes) {
      return this.problems.count('dropped', 'spool-full', `${what} is not recorded, since ${this.folder} is full.`);
    }
    try {
      while (!this.write(bytes)) this.closeFile();
      this.diskBytes! += bytes.length;
    } catch (error) {
      // Nothing may follow a line that is perhaps torn.
      this.closeFile();
      const isHeld = this.hold(`${line}\n`, bytes.length);
      const fate = isHeld ? 'waits in memory' : 'is not recorded';
      this.problems.count(isHeld ? 'unspooled' : 'dropped', 'spool-unwritable', `${what} ${fate}: ${messageOf(error)}`);
    }
  }

  /** Every batch, oldest first. One is due if it is this process's own, or has lain idle. */
  list(): { name: string; isDue: boolean }[] {
    const isIdle = new Map([...this.inMemory.keys()].map((name) => [name, false]));
    this.diskBytes = 0;
    for (const file of attempt(() => readdirSync(this.folder)) ?? []) {
      const path = join(this.folder, file);
      const stats = attempt(() => statSync(path));
      if (!stats) continue;
      const idle = Math.abs(Date.now() - stats.mtimeMs) > IDLE_MILLISECONDS;
      // A crash in the middle of a rewrite leaves its draft.
      if (idle && file.endsWith('.tmp')) attempt(() => removeFile(path));
      const name = /^([^.]+)\.(?:open|jsonl)$/.exec(file)?.[1];
      if (name === undefined) continue;
      isIdle.set(name, idle);
      this.diskBytes += stats.size;
    }
    for (const name of this.mine) if (!isIdle.has(name)) this.mine.delete(name);
    return [...isIdle.keys()]
      .sort()
      .map((name) => ({ name, isDue: isIdle.get(name)! || this.mine.has(name) || this.inMemory.has(name) }));
  }

  /** A batch's whole lines. Undefined if it is gone. It stays in the spool until `settle`. */
  take(name: string): string[] | undefined {
    if (this.open?.name === name) this.closeFile();
    if (this.fillingMemory === name) this.fillingMemory = undefined;
    const text = this.inMemory.get(name)?.text ?? attempt(() => this.takeFile(name));
    if (text !== undefined) this.mine.add(name);
    return text?.split('\n').slice(0, -1);
  }

  /** Leaves only these lines of a batch, for a later time. */
  settle(name: string, kept: string[]): void {
    const text = kept.map((line) => `${line}\n`).join('');
    const held = this.inMemory.get(name);
    this.mine.delete(name);
    if (held && text) held.text = text;
    else if (held) this.inMemory.delete(name);
    else if (text) replaceFile(this.takenPath(name), text);
    else removeFile(this.takenPath(name));
  }

  closeFile(): void {
    const descriptor = this.open?.descriptor;
    this.open = undefined;
    if (descriptor !== undefined) attempt(() => closeSync(descriptor));
  }

  private takenPath(name: string): string {
    return join(this.folder, `${name}.jsonl`);
  }

  private takeFile(name: string): string {
    const path = this.takenPath(name);
    attempt(() => renameSync(join(this.folder, `${name}.open`), path));
    attempt(() => utimesSync(path, new Date(), new Date()));
    return readFile(path);
  }

  /** False if the line needs a new file. */
  private write(bytes: Buffer): boolean {
    if (this.open && !hasRoom(this.open, bytes.length)) return false;
    const open = (this.open ??= this.newFile());
    if (writeSync(open.descriptor, bytes) < bytes.length) throw new Error('the disk is full');
    open.lines++;
    open.bytes += bytes.length;
    return existsSync(open.path);
  }

  private newFile(): NonNullable<Spool['open']> {
    const name = newName();
    const path = join(this.folder, `${name}.open`);
    makeFolder(this.folder);
    const descriptor = openSync(path, 'ax', PRIVATE_FILE);
    this.mine.add(name);
    return { name, path, descriptor, lines: 0, bytes: 0 };
  }

  private hold(text: string, bytes: number): boolean {
    if ([...this.inMemory.values()].reduce((sum, batch) => sum + batch.bytes, bytes) > MEMORY_BYTES) return false;
    let batch = this.inMemory.get(this.fillingMemory ?? '');
    if (!batch || !hasRoom(batch, bytes)) {
      this.inMemory.set((this.fillingMemory = newName()), (batch = { text: '', lines: 0, bytes: 0 }));
      this.mine.add(this.fillingMemory);
    }
    batch.text += text;
    batch.lines++;
    batch.bytes += bytes;
    return true;
  }
}
