import { Option } from 'commander';
import type { Client } from '#libs/api/client';
import { positiveInteger } from '../../base/arguments.js';
import type { Place } from '../revisions/drafts.js';

export interface Replaces {
  replaces?: number;
}

export function replacesOption(): Option {
  return new Option('--replaces <revision>', 'the active revision that you mean to replace').argParser(positiveInteger);
}

/** Has the server refuse now what it would otherwise refuse after somebody had been asked to confirm. */
export async function requireReplaceable(
  client: Client,
  place: Place,
  { replaces }: Replaces,
  outdated = false,
): Promise<void> {
  if (outdated || replaces !== undefined) await client.previewActivation({ ...place, replaces, check: 'outdated' });
}
