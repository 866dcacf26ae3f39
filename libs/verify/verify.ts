import { type Checkpoint, openCheckpoint } from '#libs/proofs/checkpoint';
import { NoteError, parseVerifierKey } from '#libs/proofs/note-keys';
import { Absences } from './absences.js';
import { type Bytes, firstChangedEntry } from './changed-entry.js';
import { readEventLine } from './event-line.js';
import { parseExactJson } from './exact-json.js';
import { EXPORT_FILES, RunProofs } from './export-format.js';
import { Fault, must } from './fault.js';
import { linesOf } from './lines.js';
import { OneRun } from './one-run.js';
import type { Assignments } from './rollouts.js';
import { WholeLog } from './whole-log.js';

/** The bytes of an export's files. */
export interface Exported {
  events: Bytes;
  leafHashes?: Bytes;
  checkpoint: Buffer;
  proofs?: Buffer;
}

/** What the auditor brings, and does not take from the export. */
export interface Trust {
  key: string;
  /** An earlier checkpoint. */
  since?: Buffer;
  allowWithheld?: boolean;
}

export interface Verified {
  origin: string;
  size: number;
  root: string;
  /** Null for the export of a whole log. */
  run: string | null;
  events: number;
  /** The size of the earlier checkpoint. */
  since: number | null;
  erased: number;
  withheld: number;
  /** Of runs to the arms of rollouts. */
  assignments: Assignments;
  /** The positions at which a backup was restored. */
  restores: number[];
}

/** Turns what is wrong with an input into a fault that names it. */
function reading<Value>(what: string, read: () => Value, position?: number): Value {
  try {
    return read();
  } catch (error) {
    if (error instanceof Fault || error instanceof NoteError) throw new Fault(`${what}: ${error.message}`, position);
    if (error instanceof RangeError) throw new Fault(`${what}: It is nested too deeply.`, position);
    throw error;
  }
}

function readProofs(bytes: Buffer): RunProofs {
  const { data } = RunProofs.safeParse(parseExactJson(new TextDecoder().decode(bytes)));
  must(data, 'It is not a run and a list of proofs.');
  return data;
}

/** A changed entry shows only at the root, or where a later event no longer fits it. */
async function tracedBack(fault: Fault, { events, leafHashes }: Exported, checkpoint: Checkpoint): Promise<Fault> {
  if (!leafHashes) return fault;
  const changed = await firstChangedEntry({ events, leafHashes }, checkpoint, fault.position).catch(() => undefined);
  if (changed === undefined) return fault;
  return new Fault("The entry was changed: it is not the one that the checkpoint's root covers.", changed);
}

/** Needs no server and no secret, and holds one line at a time. Throws a Fault at the first thing that is wrong. */
export async function verifyExport(
  exported: Exported,
  { key, since, allowWithheld = false }: Trust,
): Promise<Verified> {
  const verifier = reading('--key', () => parseVerifierKey(key));
  const open = (what: string, note: Buffer): Checkpoint => reading(what, () => openCheckpoint(note, verifier));
  const checkpoint = open(EXPORT_FILES.checkpoint, exported.checkpoint);
  must(checkpoint.size > 0, 'The checkpoint is of an empty log, and no log is empty.');
  const earlier = since && open('--since', since);
  const { proofs } = exported;
  const ofRun = proofs && reading(EXPORT_FILES.proofs, () => readProofs(proofs));
  must(
    !(ofRun && earlier),
    'The export of one run cannot be checked against an earlier checkpoint. Export the whole log.',
  );

  const checker = ofRun ? new OneRun(checkpoint, ofRun) : new WholeLog(checkpoint, earlier);
  const absences = new Absences();
  const restores: number[] = [];
  let [number, events] = [0, 0];
  const check = (text: string): void => {
    const line = readEventLine(text);
    checker.take(line);
    absences.note(line);
    if (line.entry.type === 'LogRestored') restores.push(line.entry.position);
    events++;
  };
  try {
    for await (const lines of linesOf(exported.events())) {
      for (const text of lines) {
        number++;
        if (/\S/.test(text)) reading(`line ${number} of ${EXPORT_FILES.events}`, () => check(text), checker.position);
      }
    }
    checker.finish();
  } catch (error) {
    throw error instanceof Fault && !ofRun ? await tracedBack(error, exported, checkpoint) : error;
  }
  return {
    origin: checkpoint.origin,
    size: checkpoint.size,
    root: checkpoint.root.toString('base64'),
    run: ofRun?.run ?? null,
    events,
    since: earlier?.size ?? null,
    ...absences.settle(allowWithheld),
    assignments: checker.assignments,
    restores,
  };
}
