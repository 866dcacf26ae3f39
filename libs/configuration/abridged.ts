import type { CapabilityChange } from './capabilities.js';
import type { FieldChange } from './diff.js';

function bytesOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Long texts settle it by their length, which costs far less than writing them out. */
function fit(diff: FieldChange[], mostBytes: number): boolean {
  const texts = diff
    .flatMap(({ before, after, patch }) => [before, after, patch])
    .filter((it) => typeof it === 'string');
  return texts.reduce((sum, { length }) => sum + length, 0) <= mostBytes && bytesOf(diff) <= mostBytes;
}

/** Each field gets an equal share. One that is larger loses its values, and then the end of its patch. */
export function abridgedDiff(diff: FieldChange[], mostBytes: number): FieldChange[] {
  if (fit(diff, mostBytes)) return diff;
  const share = mostBytes / diff.length;
  return diff.map((change) => {
    if (fit([change], share)) return change;
    const { field, patch } = change;
    const start = patch.slice(0, share);
    const fitting = Math.floor((start.length * share) / bytesOf(start));
    if (fitting >= patch.length) return { field, before: null, after: null, patch, cut: 'values' };
    return { field, before: null, after: null, patch: `${patch.slice(0, fitting).toWellFormed()}\n`, cut: 'patch' };
  });
}

/** Where they are too many, each kind is given once and without its items, so that no widening goes unsaid. */
export function abridgedCapabilities(changes: CapabilityChange[], mostBytes: number): CapabilityChange[] {
  if (bytesOf(changes) <= mostBytes) return changes;
  return [...new Map(changes.map(({ item, ...kind }) => [Object.values(kind).join(), kind])).values()];
}
