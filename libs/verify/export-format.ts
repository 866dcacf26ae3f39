import { z } from 'zod';

export const EXPORT_FILES = {
  events: 'events.jsonl',
  checkpoint: 'checkpoint',
  verifierKey: 'verifier-key',
  /** Only in the export of a whole log. Nothing rests on it: it says where an export that fails was changed. */
  leafHashes: 'leaf-hashes',
  /** Only in the export of one run. */
  proofs: 'proofs.json',
  /** Only where a witness has cosigned the log. */
  witnessed: 'witnessed.json',
} as const;

/** The last checkpoint that each witness cosigned, and the consistency proof from it to the export's own. */
export const Witnessed = z.strictObject({
  checkpoints: z.array(z.strictObject({ checkpoint: z.string(), proof: z.array(z.base64()) })),
});
export type Witnessed = z.infer<typeof Witnessed>;

/** The pieces of its run that a receipt must hold, unless they were erased or hold a prompt. It may hold the `steps` too. */
export const RECEIPT_PIECES = [
  ...['input', 'output', 'name', 'arguments', 'reply'],
  ...['conversation', 'user', 'tags', 'traceId', 'variables'],
];

/** An inclusion proof for each line of the events, in the tree of the checkpoint. */
export const RunProofs = z.strictObject({
  run: z.string(),
  /** The seals that it lists are the server's word, since the entry of an erasure would name other runs. */
  receipt: z.strictObject({ erased: z.array(z.string()), prompts: z.array(z.string()) }).optional(),
  proofs: z.array(z.strictObject({ position: z.int().min(0), hashes: z.array(z.base64()) })),
});
export type RunProofs = z.infer<typeof RunProofs>;
