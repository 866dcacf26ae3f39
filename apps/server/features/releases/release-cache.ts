import { LRUCache } from 'lru-cache';
import type * as api from '#libs/api/routes/releases/release';
import { type Caller, may } from '#libs/domain/access/caller';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { presentRelease, releaseOf, tagOfRelease } from '#projections/releases/release';
import type { Workspace } from '../../platform/workspaces/workspace.js';

const CACHE_CHARACTERS = 2 * 1024 * 1024;

/** The subjects of most events. No word of a release follows from those. */
const UNRELATED = /^(run|case)\//;

interface WrittenRelease {
  tag: string;
  /** All but `position`, as JSON without its braces. */
  fields: string;
}

/** Releases as they are sent. Any event that is not known to be unrelated empties it, an erasure above all. */
export class ReleaseCache {
  private readonly written = new LRUCache<string, WrittenRelease>({
    maxSize: CACHE_CHARACTERS,
    sizeCalculation: ({ fields }) => fields.length,
  });

  /** What it holds is true at every position from this one up to the last that it has seen. */
  private since: number;
  private seenLength: number;

  constructor(private readonly workspace: Workspace) {
    const { tail } = workspace;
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

  async read(views: Snapshot, caller: Caller, agent: string): Promise<WrittenRelease> {
    const { content } = this.workspace;
    const withheld = content.hidesSource && !may(caller, 'claim');
    const key = `${agent} ${withheld} ${caller.agents?.join() ?? '*'}`;
    const cached = this.covers(views) && this.written.get(key);
    if (cached) return cached;

    const release = releaseOf(views, agent);
    const tag = tagOfRelease(views, release, withheld);
    const { position, ...rest } = await content.open<api.Release>(presentRelease(views, release, caller));
    const written = { tag, fields: JSON.stringify(rest).slice(1, -1) };
    if (this.covers(views)) this.written.set(key, written);
    return written;
  }

  private covers({ position }: Snapshot): boolean {
    return this.since <= position && position < this.seenLength;
  }
}
