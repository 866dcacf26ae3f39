import { Refusal } from '#libs/domain/kernel/refusal';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { timeline } from './projection.js';

export interface Window {
  /** Times, both inclusive. */
  since?: string;
  until?: string;
  /** Positions, both exclusive. */
  after?: number;
  before?: number;
}

/** A window as exclusive positions, no further than the snapshot's. */
export function positionsWithin(
  views: Snapshot,
  { since, until, after = -1, before = Infinity }: Window,
): { after: number; before: number } {
  const lastBy = (milliseconds: number): number => views.reader(timeline).positionAt(milliseconds, views.position);
  return {
    after: since === undefined ? after : Math.max(after, lastBy(Date.parse(since) - 1)),
    before: Math.min(before, (until === undefined ? views.position : lastBy(Date.parse(until))) + 1),
  };
}

export function requireOrdered({ since, until }: Window): void {
  if (since === undefined || until === undefined || since <= until) return;
  throw new Refusal('invalid', `since (${since}) is later than until (${until}). Swap them.`);
}
