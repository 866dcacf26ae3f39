import { hash } from 'node:crypto';

/** The SDKs and the verifier each work this out for themselves, so it never changes. */
export function bucketOf(salt: string, unit: string): number {
  return hash('sha256', `${salt}:${unit}`, 'buffer').readUInt32BE() % 10_000;
}
