import { LRUCache } from 'lru-cache';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import type { Workspace } from '../../platform/workspaces/workspace.js';

const CACHE_CHARACTERS = 2 * 1024 * 1024;

/** The subjects of most events. No word of a release or of a revision follows from those. */
const UNRELATED = /^(run|case)\//;

export interface Written {
  tag: string;
  json: string;
}

/**
 * Releases and active revisions as they are sent. Any event that is not known to be unrelated empties it, an erasure
 * above all.
 */
export class LiveAnswers {
  private readonly written = new LRUCache<string, Written>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ json }) => json.length,
  });

  /** What it holds is true at every position from this one up to the last that it has seen. */
  private since: number;
  private seenLength: number;

  constructor({ tail }: Workspace) {
    this.seenLength = tail.length;
    this.since = tail.length - 1;
    tail.length$.subscribe((length) => {
      if (!tail.keptFrom(this.seenLength)?.every(({ event }) => UNRELATED.test(event.subject))) {
        this.written.clear();
        this.since = length - 1;
      }
      this.seenLength = length;
    });
  }

  /** The key names all that the answer depends on, apart from the views. */
  async read(views: Snapshot, key: string, write: () => Promise<Written>): Promise<Written> {
    const cached = this.covers(views) && this.written.get(key);
    if (cached) return cached;
    const written = await write();
    if (this.covers(views)) this.written.set(key, written);
    return written;
  }

  private covers({ position }: Snapshot): boolean {
    return this.since <= position && position < this.seenLength;
  }
}
