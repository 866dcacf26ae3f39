import { z } from 'zod';

export const EXPORT_FILES = {
  events: 'events.jsonl',
  checkpoint: 'checkpoint',
  verifierKey: 'verifier-key',
  /** Only in the export of a whole log. Nothing rests on it: it says where an export that fails was changed. */
  leafHashes: 'leaf-hashes',
  /** Only in the export of one run. */
  proofs: 'proofs.json',
} as const;

/** An inclusion proof for each line of the events, in the tree of the checkpoint. */
export const RunProofs = z.strictObject({
  run: z.string(),
  proofs: z.array(z.strictObject({ position: z.int().min(0), hashes: z.array(z.base64()) })),
});
export type RunProofs = z.infer<typeof RunProofs>;
