import { z } from 'zod';
import { defineEvent } from '../kernel/define-event.js';
import { Seal } from '../kernel/sealed.js';

export const fileEvents = {
  FileStored: {
    ...defineEvent({
      about: 'A file was uploaded. Its pieces `chunk0`, `chunk1` and so on hold its bytes in base64.',
      subject: 'file',
      data: {
        file: z.string().describe('The keyed hash of its bytes.'),
        bytes: z.int(),
        agents: z.array(z.string()).optional().describe('The scope of the token that uploaded it, if it had one.'),
      },
    }),
    seals: z.record(z.string().regex(/^chunk\d+$/), Seal),
  },
};
