import { hasWholeFile } from '../audit/state.js';
import type { Context, Decision } from '../decision.js';

const CHUNK_BYTES = 256 * 1024;

export function* storeFile({ state, seal }: Context, id: string, content: Uint8Array): Decision {
  if (hasWholeFile(state, id)) return;
  const chunks = Array.from({ length: Math.ceil(content.length / CHUNK_BYTES) }, (_, index) => {
    const chunk = Buffer.from(content.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES));
    return [`chunk${index}`, seal(chunk.toString('base64'))] as const;
  });
  yield { type: 'FileStored', data: { file: id, bytes: content.length }, seals: Object.fromEntries(chunks) };
}
