import type { Command } from 'commander';
import type { Client } from '#libs/api/client';
import { type Checkpoint, openCheckpoint, openEarlierCheckpoint } from '#libs/proofs/checkpoint';
import { NoteError, parseVerifierKey, type Verifier } from '#libs/proofs/note-keys';
import { verifyConsistency } from '#libs/proofs/verification';
import { count } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
import { readCheckpointFile } from './checkpoint-file.js';

export function addCheckpoint(program: Command): void {
  clientCommand(program, 'checkpoint', 'Print a signed checkpoint of the log, to keep where its operators cannot reach')
    .option('--since <file>', 'an earlier checkpoint, which the server must prove that the log begins with')
    .action(connected(checkpoint));
}

async function readCheckpoint(path: string, verifier: Verifier): Promise<Checkpoint> {
  try {
    return openEarlierCheckpoint(await readCheckpointFile(path), verifier);
  } catch (error) {
    if (!(error instanceof NoteError)) throw error;
    throw new Failure(`${path} is not a checkpoint of this log. ${error.message}`);
  }
}

async function requireContinued(client: Client, earlier: Checkpoint, latest: Checkpoint): Promise<void> {
  if (earlier.size <= latest.size) {
    const { hashes } = await client.getConsistencyProof({ from: earlier.size, to: latest.size });
    const proof = hashes.map((hash) => Buffer.from(hash, 'base64'));
    if (verifyConsistency(earlier, latest, proof)) return;
  }
  throw new Failure(
    `The log does not begin with the ${count(earlier.size, 'event')} of the earlier checkpoint. History was rewritten, or an older backup was restored.`,
    'Keep that checkpoint as evidence. `revline log --type LogRestored` lists the restores that are on record.',
  );
}

async function checkpoint({ client, report }: Context, { since }: { since?: string }): Promise<void> {
  const verifier = parseVerifierKey(await client.getVerifierKey());
  const earlier = since === undefined ? undefined : await readCheckpoint(since, verifier);
  const note = await client.getCheckpoint();
  const latest = openCheckpoint(note, verifier);
  if (earlier) await requireContinued(client, earlier, latest);
  report({ checkpoint: note, size: latest.size, since: earlier?.size ?? null }, note.trimEnd().split('\n'));
}
