import { findAgent } from '../agents/state.js';
import type { RecordReader } from '../kernel/state.js';
import { activeRevision, findRevision, findVersion, type Revision } from './state.js';

interface Origin {
  source: Revision;
  version: number;
}

/**
 * The revision from which a member's unreviewed text came into this one, by however many forks.
 * Without it, a colleague's fork would let an author approve their own words.
 */
export function unreviewedSourceBy(state: RecordReader, revision: Revision, member: string): Revision | undefined {
  for (let origin = originOf(state, revision); origin; origin = originOf(state, origin.source)) {
    const { source, version } = origin;
    if (version === source.version) {
      if (source.approval || source.wasLive) return undefined;
      // What is reviewed is then the change, which the authors of the rest may judge.
      if (source.hash !== revision.hash && isOfProduction(state, source)) return undefined;
    }
    if (hadSaved(state, origin, member)) return source;
  }
  return undefined;
}

function originOf(state: RecordReader, revision: Revision): Origin | undefined {
  const { copyOf } = findVersion(state, revision, 1);
  if (copyOf) return { source: findRevision(state, revision.agent, copyOf[0]), version: copyOf[1] };
  const { staging } = findAgent(state, revision.agent);
  const source = staging && findRevision(state, staging.production, staging.base);
  return source?.hash === revision.hash ? { source, version: source.version } : undefined;
}

/** It has been active there, or is a staging copy's image of one that has. */
function isOfProduction(state: RecordReader, revision: Revision): boolean {
  const { staging } = findAgent(state, revision.agent);
  if (!staging) return revision.state !== 'draft';
  return revision.number === 1 || revision.hash === activeRevision(state, staging.production).hash;
}

/** The authors of a proposal or a deployment are among its savers under no version, and so count for all. */
function hadSaved(state: RecordReader, { source, version }: Origin, member: string): boolean {
  if (!source.savedBy.includes(member)) return false;
  for (let number = 1; number <= source.version; number++)
    if (findVersion(state, source, number).savedBy === member) return number <= version;
  return true;
}
