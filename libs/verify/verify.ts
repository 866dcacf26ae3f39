import { type Checkpoint, isSameLog, openCheckpoint, openEarlierCheckpoint } from '#libs/proofs/checkpoint';
import { NoteError, parseVerifierKey, parseWitnessKey, type Verifier } from '#libs/proofs/note-keys';
import { Absences } from './absences.js';
import { type Bytes, firstChangedEntry } from './changed-entry.js';
import { type EventLine, readEventLine } from './event-line.js';
import { parseExactJson } from './exact-json.js';
import { EXPORT_FILES, RECEIPT_PIECES, RunProofs, Witnessed } from './export-format.js';
import { Fault, must } from './fault.js';
import { linesOf } from './lines.js';
import { Names } from './names.js';
import { OneRun } from './one-run.js';
import type { Assignments } from './split.js';
import { WholeLog } from './whole-log.js';
import { type Fixed, fixedBy } from './witnessed.js';

/** The bytes of an export's files. */
export interface Exported {
  events: Bytes;
  leafHashes?: Bytes;
  checkpoint: Buffer;
  proofs?: Buffer;
  witnessed?: Buffer;
}

/** What the auditor brings, and does not take from the export. */
export interface Trust {
  key: string;
  /** An earlier checkpoint. */
  since?: Buffer;
  allowWithheld?: boolean;
  /** The keys of witnesses, each of which must have cosigned the log. */
  witnesses?: string[];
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
  /** For each witness that was asked for. `later` counts the export's events that it does not cover. */
  witnessed: (Fixed & { later: number })[];
  /** The names of the run's pieces that a receipt leaves out. Null for any other export. */
  receipt: { leftOut: string[] } | null;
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

function openOwnCheckpoint(note: Buffer, verifier: Verifier): Checkpoint {
  const [origin = ''] = note.toString().split('\n', 1);
  must(
    origin === verifier.name || !isSameLog(origin, verifier.name),
    'It is under another origin than the key. A log changes its origin after a restore, and its witnesses then begin anew. Have its operator account for that before you take the other key.',
  );
  return openCheckpoint(note, verifier);
}

function checkWitness(key: string, { witnessed }: Exported, checkpoint: Checkpoint, verifier: Verifier): Fixed {
  const witness = reading('--witness', () => parseWitnessKey(key));
  must(witnessed, `It has no ${EXPORT_FILES.witnessed}: no witness had cosigned the log, or the file was removed.`);
  return reading(EXPORT_FILES.witnessed, () => {
    const { data } = Witnessed.safeParse(parseExactJson(new TextDecoder().decode(witnessed)));
    must(data, 'It is not a list of checkpoints and proofs.');
    return fixedBy(witness, data, checkpoint, verifier);
  });
}

/** The line without the absences that a receipt excuses. Those of the run's own pieces are added to `leftOut`. */
function ofReceipt(line: EventLine, { run, receipt }: RunProofs, leftOut: Set<string>): EventLine {
  const absent: EventLine['absent'] = [];
  for (const piece of line.entry.subject === `run/${run}` ? line.absent : []) {
    if (!RECEIPT_PIECES.includes(piece.name)) leftOut.add(piece.name);
    else if (receipt?.erased.includes(piece.seal)) leftOut.add(`${piece.name} (said to be erased)`);
    else if (receipt?.prompts.includes(piece.seal)) leftOut.add(`${piece.name} (said to hold a system prompt)`);
    else absent.push(piece);
  }
  return { ...line, absent };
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
  { key, since, allowWithheld = false, witnesses = [] }: Trust,
): Promise<Verified> {
  const verifier = reading('--key', () => parseVerifierKey(key));
  const checkpoint = reading(EXPORT_FILES.checkpoint, () => openOwnCheckpoint(exported.checkpoint, verifier));
  must(checkpoint.size > 0, 'The checkpoint is of an empty log, and no log is empty.');
  const earlier = since && reading('--since', () => openEarlierCheckpoint(since, verifier));
  const witnessed = witnesses.map((each) => ({ ...checkWitness(each, exported, checkpoint, verifier), later: 0 }));
  const { proofs } = exported;
  const ofRun = proofs && reading(EXPORT_FILES.proofs, () => readProofs(proofs));
  must(
    !(ofRun && earlier),
    'The export of one run cannot be checked against an earlier checkpoint. Export the whole log.',
  );

  const checker = ofRun ? new OneRun(checkpoint, ofRun) : new WholeLog(checkpoint, earlier);
  const absences = new Absences();
  const names = new Names();
  const restores: number[] = [];
  const leftOut = new Set<string>();
  let [number, events] = [0, 0];
  let runBegins: number | undefined;
  const check = (text: string): void => {
    const line = readEventLine(text);
    checker.take(line);
    names.check(line);
    absences.note(ofRun?.receipt ? ofReceipt(line, ofRun, leftOut) : line);
    for (const fixed of witnessed) if (line.entry.position > fixed.position) fixed.later++;
    if (line.entry.subject === `run/${ofRun?.run}`) runBegins ??= line.entry.position;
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
  for (const { witness, position } of witnessed)
    must(position >= (runBegins ?? 0), `${witness} cosigned the log only up to before this run. Export it again.`);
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
    witnessed,
    receipt: ofRun?.receipt ? { leftOut: [...leftOut] } : null,
  };
}
