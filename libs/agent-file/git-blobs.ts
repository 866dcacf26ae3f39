import { AgentFileError } from './error.js';
import { streamGit } from './git.js';
import { AGENT_FILE_BYTES } from './text.js';

const NEWLINE = 0x0a;

/** Splits what `git cat-file --batch` prints: for each blob, a line of its id, type and size, its bytes, and LF. */
async function blobsIn(output: AsyncIterable<Buffer>): Promise<Map<string, Buffer>> {
  const blobs = new Map<string, Buffer>();
  let header = '';
  let open: { bytes: Buffer; size: number; passed: number } | undefined;
  for await (let chunk of output) {
    while (chunk.length > 0) {
      if (open) {
        const part = chunk.subarray(0, open.size + 1 - open.passed);
        if (open.passed < open.bytes.length) part.copy(open.bytes, open.passed);
        open.passed += part.length;
        if (open.passed > open.size) open = undefined;
        chunk = chunk.subarray(part.length);
        continue;
      }
      const end = chunk.indexOf(NEWLINE);
      header += chunk.toString('latin1', 0, end < 0 ? chunk.length : end);
      if (end < 0) break;
      const [id = '', type, size] = header.split(' ');
      if (type === 'blob') {
        open = { bytes: Buffer.alloc(Math.min(Number(size), AGENT_FILE_BYTES + 1)), size: Number(size), passed: 0 };
        blobs.set(id, open.bytes);
      }
      header = '';
      chunk = chunk.subarray(end + 1);
    }
  }
  return blobs;
}

/**
 * Reads blobs with one process, and gives a look-up by id. A blob past the size limit is cut one byte after it,
 * which is enough for `readAgentFile` to refuse it.
 */
export async function readBlobs(repo: string, ids: string[]): Promise<(id: string) => Buffer> {
  const input = [...new Set(ids)].map((id) => `${id}\n`).join('');
  const blobs = await streamGit(repo, ['cat-file', '--batch', '--buffer'], blobsIn, { input });
  return (id) => {
    const bytes = blobs.get(id);
    if (!bytes) throw new AgentFileError(`${repo} lacks the object ${id}. Fetch it, or clone the repository again.`);
    return bytes;
  };
}
