import { Readable } from 'node:stream';
import type { LoggedEvent } from '#libs/api/routes/audit/events';
import { canonical } from '#libs/event-log/format';
import { signCheckpoint } from '#libs/proofs/checkpoint';
import { Frontier } from '#libs/proofs/frontier';
import { leafHash } from '#libs/proofs/hashes';
import { signerFromSeed } from '#libs/proofs/note-keys';
import { Fault } from '#libs/verify/fault';
import { type Trust, verifyExport } from '#libs/verify/verify';
import type { TestServer } from '../support/server.js';

/** An export in memory. */
export interface Copy {
  events: LoggedEvent[];
  checkpoint: string;
  key: string;
  leafHashes?: string[];
}

export async function copyOf(server: TestServer): Promise<Copy> {
  const checkpoint = await server.admin.getCheckpoint();
  const events = await server.events({ before: Number(checkpoint.split('\n')[1]) });
  return { events, checkpoint, key: await server.admin.getVerifierKey() };
}

export const asLines = (events: unknown[]) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** What a holder of the signing key can do: number any events anew, and sign them. */
export function signed(events: LoggedEvent[], signer = signerFromSeed('forger', Buffer.alloc(32, 7))): Copy {
  const renumbered = events.map(({ entry, content }, position) => ({ entry: { ...entry, position }, content }));
  const tree = new Frontier();
  for (const { entry } of renumbered) tree.append(leafHash(canonical(entry)));
  return {
    events: renumbered,
    checkpoint: signCheckpoint({ size: tree.size, root: tree.root() }, signer),
    key: signer.verifierKey,
  };
}

/** `text` stands in for the file of events. */
export function verify(copy: Copy, trust: Partial<Trust> = {}, text: string | Buffer = asLines(copy.events)) {
  const bytes = Buffer.from(text);
  const chunks = Array.from({ length: Math.ceil(bytes.length / 999) }, (_, at) =>
    bytes.subarray(at * 999, at * 999 + 999),
  );
  return verifyExport(
    {
      events: () => Readable.from(chunks),
      leafHashes: copy.leafHashes && (() => Readable.from([Buffer.from(copy.leafHashes!.join('\r\n'))])),
      checkpoint: Buffer.from(copy.checkpoint),
    },
    { key: copy.key, ...trust },
  );
}

export async function faultOf(verifying: Promise<unknown>) {
  const outcome = await verifying.then(
    () => new Error('It verified'),
    (error) => error,
  );
  if (outcome instanceof Fault) return { position: outcome.position, message: outcome.message };
  throw outcome;
}
