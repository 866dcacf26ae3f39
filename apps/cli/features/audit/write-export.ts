import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Client } from '#libs/api/client';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import type { Witness } from '#libs/api/routes/audit/witnesses';
import { LIMITS } from '#libs/configuration/limits';
import { openCheckpoint } from '#libs/proofs/checkpoint';
import { parseVerifierKey } from '#libs/proofs/note-keys';
import { EXPORT_FILES, type RunProofs, type Witnessed } from '#libs/verify/export-format';
import type { Progress } from '../../base/output/progress.js';
import { asReceipt } from './receipt.js';
import { eventsOfRun } from './run-events.js';

export interface Written {
  events: number;
  /** Of the checkpoint. */
  size: number;
  verifierKey: string;
  /** Each witness, and how many of the export's events it has yet to cosign. */
  witnesses: { name: string; key: string; later: number }[];
}

const PRIVATE = { mode: 0o600 };

function asLines(events: LoggedEvent[]): string {
  return events.map((event) => `${JSON.stringify(event)}\n`).join('');
}

async function* wholeLog(client: Client, size: number, progress: Progress): AsyncGenerator<string, void> {
  let cursor: string | undefined;
  do {
    progress.update(Number(cursor ?? -1) + 1, size);
    const { items, next } = await client.listEvents({ before: size, limit: LIMITS.pageItems, cursor });
    yield asLines(items);
    cursor = next ?? undefined;
  } while (cursor !== undefined);
}

/** From the server's tree and not from the entries, so that they also locate one that was changed in its store. */
async function* leafHashes(client: Client, size: number): AsyncGenerator<string, void> {
  for (let position = 0; position < size;) {
    const { hashes } = await client.getLeafHashes({ position, size });
    yield `${hashes.join('\n')}\n`;
    position += hashes.length;
  }
}

async function proofsOf(
  client: Client,
  events: LoggedEvent[],
  size: number,
  progress: Progress,
): Promise<RunProofs['proofs']> {
  const proofs: RunProofs['proofs'] = [];
  for (const { position } of events.map(({ entry }) => entry)) {
    progress.update(proofs.length, events.length);
    proofs.push({ position, ...(await client.getInclusionProof({ position, size })) });
  }
  return proofs;
}

async function witnessedBy(client: Client, witnesses: Witness[], to: number): Promise<Witnessed> {
  const checkpoints: Witnessed['checkpoints'] = [];
  for (const { checkpoint, size: from } of witnesses)
    if (checkpoint) checkpoints.push({ checkpoint, proof: (await client.getConsistencyProof({ from, to })).hashes });
  return { checkpoints };
}

/** The files take their names only once all is fetched, so a failure leaves an earlier export as it was. */
export async function writeExport(
  client: Client,
  folder: string,
  run: string | undefined,
  progress: Progress,
  receipt?: true,
): Promise<Written> {
  const pathOf = (file: keyof typeof EXPORT_FILES): string => join(folder, EXPORT_FILES[file]);
  const [partial, partialLeaves] = [`${pathOf('events')}.partial`, `${pathOf('leafHashes')}.partial`];
  const verifier = parseVerifierKey(await client.getVerifierKey());
  for (;;) {
    // Asked first, so that none is ahead of the checkpoint.
    const { witnesses } = await client.getWitnesses();
    const checkpoint = await client.getCheckpoint();
    const { size } = openCheckpoint(checkpoint, verifier);
    const found = run === undefined ? undefined : await eventsOfRun(client, run, size, receipt);
    const ofReceipt = receipt && found && asReceipt(run!, found);
    const ofRun = ofReceipt?.events ?? found;
    const witnessed = await witnessedBy(client, witnesses, size);
    const proofs = ofRun && (await proofsOf(client, ofRun, size, progress));
    await mkdir(folder, { recursive: true, mode: 0o700 });
    try {
      await writeFile(partial, ofRun ? asLines(ofRun) : wholeLog(client, size, progress), PRIVATE);
      if (!ofRun) await writeFile(partialLeaves, leafHashes(client, size));
      // Content that was erased meanwhile would be missing with no event to account for it, or would live on here.
      if ((await client.listEvents({ type: 'ContentErased', after: size - 1, limit: 1 })).items.length > 0) continue;
      await rename(partial, pathOf('events'));
      await (ofRun ? rm(pathOf('leafHashes'), { force: true }) : rename(partialLeaves, pathOf('leafHashes')));
    } finally {
      for (const path of [partial, partialLeaves]) await rm(path, { force: true });
    }
    await writeFile(pathOf('checkpoint'), checkpoint);
    await writeFile(pathOf('verifierKey'), `${verifier.verifierKey}\n`);
    if (proofs) await writeFile(pathOf('proofs'), `${JSON.stringify({ run, receipt: ofReceipt?.absent, proofs })}\n`);
    else await rm(pathOf('proofs'), { force: true });
    if (witnessed.checkpoints.length > 0) await writeFile(pathOf('witnessed'), `${JSON.stringify(witnessed)}\n`);
    else await rm(pathOf('witnessed'), { force: true });
    const from = (first: number): number =>
      ofRun?.filter(({ entry }) => entry.position >= first).length ?? size - first;
    return {
      events: ofRun?.length ?? size,
      size,
      verifierKey: verifier.verifierKey,
      witnesses: witnesses.map(({ name, key, size: cosigned }) => ({ name, key, later: from(cosigned) })),
    };
  }
}
