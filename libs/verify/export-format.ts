import { z } from 'zod';

export const EXPORT_FILES = {
  /** One event a line, as `GET /events` gives it. */
  events: 'events.jsonl',
  /** The log's size and root hash, signed. */
  checkpoint: 'checkpoint',
  /** The public key. */
  verifierKey: 'verifier-key',
  /** Only for a whole log: each entry's leaf hash in base64, one a line. It only locates a changed entry, and only if it gives the signed root itself. */
  leafHashes: 'leaf-hashes',
  /** Only for one run: an inclusion proof for each line of the events, in the tree of the checkpoint. */
  proofs: 'proofs.json',
  /** Only where a witness has cosigned the log: the last checkpoint that each one cosigned. */
  witnessed: 'witnessed.json',
} as const;

export const Witnessed = z.strictObject({
  checkpoints: z.array(
    z.strictObject({
      checkpoint: z.string().describe('A signed note, with the C2SP cosignature.'),
      proof: z.array(z.base64()).describe("The consistency proof from it to the export's own, in base64."),
    }),
  ),
});
export type Witnessed = z.infer<typeof Witnessed>;

/** The pieces of its run that a receipt must hold, unless they were erased or hold a prompt. It may hold the `steps` too. */
export const RECEIPT_PIECES = [
  ...['input', 'output', 'name', 'arguments', 'reply'],
  ...['conversation', 'user', 'tags', 'traceId', 'variables'],
];

export const RunProofs = z.strictObject({
  run: z.string().describe("The run's id."),
  receipt: z
    .strictObject({ erased: z.array(z.string()), prompts: z.array(z.string()) })
    .optional()
    .describe(
      "Only in a receipt: the seals of pieces that were erased or hold a system prompt. They are the server's word, since the entry of an erasure would name other runs.",
    ),
  proofs: z.array(
    z.strictObject({
      position: z.int().min(0),
      hashes: z.array(z.base64()).describe('In base64, from the leaves up.'),
    }),
  ),
});
export type RunProofs = z.infer<typeof RunProofs>;
