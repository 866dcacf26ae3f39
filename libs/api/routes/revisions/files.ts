import { z } from 'zod';
import { Bytes, Id } from '../../fields.js';
import { route } from '../../route.js';

export const fileRoutes = {
  uploadFile: route('POST /files', {
    summary: 'Store the body as a file that configurations can attach. The same bytes get the same id',
    raw: { content: Bytes },
    answer: z.object({ id: z.string(), bytes: z.int() }),
    status: 201,
  }),
  downloadFile: route('GET /files/{file}', {
    summary: "Read a file's bytes",
    query: { run: Id.optional().describe('A run that you hold, and that uses the file. Hidden source needs it.') },
    answer: Bytes,
    media: 'application/octet-stream',
  }),
};
