import { mayAttach } from '../access/attachments.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded } from '../kernel/state.js';
import { files, hasWholeFile } from './state.js';

const CHUNK_BYTES = 256 * 1024;

function sealChunks({ seal }: Context, content: Uint8Array): Seal[] {
  return Array.from({ length: Math.ceil(content.length / CHUNK_BYTES) }, (_, index) =>
    seal(Buffer.from(content.subarray(index * CHUNK_BYTES, (index + 1) * CHUNK_BYTES)).toString('base64')),
  );
}

/** To a scoped token, bytes that only others had are new. The two events then share their pieces. */
export function* storeFile(context: Context, id: string, content: Uint8Array, agents: string[] | undefined): Decision {
  const { state } = context;
  const isStored = hasWholeFile(state, id);
  if (isStored && mayAttach(state, agents, 'file', id)) return;
  const chunks = isStored ? recorded(state, files, [id]).chunks : sealChunks(context, content);
  yield {
    type: 'FileStored',
    data: { file: id, bytes: content.length, agents },
    seals: Object.fromEntries(chunks.map((chunk, index) => [`chunk${index}`, chunk])),
  };
}
