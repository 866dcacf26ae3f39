// https://c2sp.org/tlog-witness
import type { WitnessProblem } from '#libs/api/routes/audit/witnesses';
import { cosignatureOn } from '#libs/proofs/cosignature';
import { NoteError } from '#libs/proofs/note-keys';
import type { WitnessSettings } from '../../platform/config/witness-settings.js';

const TIMEOUT_MILLISECONDS = 5000;
const MOST_ANSWER_BYTES = 100_000;

/** The checkpoint with its cosignature, or the size from which the witness wants a proof, or why there is neither. */
export type Reply = { cosigned: string } | { seen: number } | { problem: WitnessProblem; cause: string };

export interface Submission {
  old: number;
  proof: Buffer[];
  checkpoint: string;
}

/** What a witness says is never quoted, since it would be shown to auditors as the server's word. */
export async function addCheckpoint(
  { url, key }: WitnessSettings,
  { old, proof, checkpoint }: Submission,
  closing: AbortSignal,
): Promise<Reply> {
  const body = [`old ${old}`, ...proof.map((hash) => hash.toString('base64')), '', checkpoint].join('\n');
  const answer = await post(url, body, closing).catch((error: Error) => error);
  if (answer instanceof Error) return { problem: 'unreachable', cause: causeOf(answer) };

  const { status, text } = answer;
  const cause = `HTTP ${status}`;
  if (status === 409 && /^\d{1,15}\s*$/.test(text)) return { seen: Number(text) };
  if (status === 403 || status === 404) return { problem: 'unknown-log', cause };
  if (status === 422) return { problem: 'refused', cause: `it has cosigned ${old} events` };
  if (status === 429 || status >= 500) return { problem: 'unreachable', cause };
  if (status !== 200) return { problem: 'invalid-answer', cause };
  try {
    const cosignature = cosignatureOn(checkpoint + text, key);
    if (cosignature) return { cosigned: checkpoint + cosignature.line };
  } catch (error) {
    if (!(error instanceof NoteError)) throw error;
  }
  return { problem: 'invalid-answer', cause: 'no valid cosignature by its key' };
}

async function post(url: string, body: string, closing: AbortSignal): Promise<{ status: number; text: string }> {
  // AbortSignal.any would leave a trace of each request on `closing`, for as long as the workspace is open.
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_MILLISECONDS);
  closing.addEventListener('abort', abort);
  try {
    closing.throwIfAborted();
    const response = await fetch(url, { method: 'POST', body, redirect: 'manual', signal: request.signal });
    let bytes = Buffer.alloc(0);
    for await (const chunk of response.body ?? []) {
      bytes = Buffer.concat([bytes, chunk]);
      if (bytes.length > MOST_ANSWER_BYTES) break;
    }
    return { status: response.status, text: bytes.toString() };
  } finally {
    clearTimeout(timer);
    closing.removeEventListener('abort', abort);
  }
}

function causeOf({ name, cause }: Error): string {
  if (name === 'AbortError') return `no answer in ${TIMEOUT_MILLISECONDS / 1000} seconds`;
  return (cause as NodeJS.ErrnoException | undefined)?.code ?? 'the connection failed';
}
