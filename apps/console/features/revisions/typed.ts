import type { Configuration } from '#libs/configuration/schema';
import { useSession } from '../../base/api/session.js';
import { Stored } from '../../base/api/stored.js';

/** What the server holds of a member's work on a draft: their edits, or else the saved version. */
export interface Held {
  config: Configuration;
  baseVersion: number;
  /** That of the edits. */
  tag: string;
}

/** What only this window has so far. */
export interface Typed {
  config: Configuration;
  baseVersion: number;
  /** What it was typed on top of. */
  over?: Held;
  /** What was last sent of it, whose answer may have been lost. */
  sent?: Configuration;
}

export const NO_EDITS = 'none';

interface TypedStorage {
  of: (revision: number) => Stored<Typed>;
  /** The revisions that have been typed into, and may still hold text. */
  revisions: Stored<number[]>;
}

export function useTypedStorage(agent: string): TypedStorage {
  const { workspace, me } = useSession();
  const key = `${workspace}/${me.name}/typed/${agent}`;
  return { of: (revision) => Stored.at(`${key}/${revision}`, 'window'), revisions: Stored.at(key) };
}
