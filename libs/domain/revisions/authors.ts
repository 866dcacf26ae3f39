import { agents, findAgent } from '../agents/state.js';
import type { Fold } from '../kernel/fold.js';
import { recorded, type RecordReader, type Records, table } from '../kernel/state.js';
import { activeRevision, findRevision, findVersion, type Revision, revisions } from './state.js';

interface Origin {
  source: Revision;
  version: number;
}

/** Where a configuration was first saved, or else last approved or put live. */
export const homes = table<[family: string, hash: string], [agent: string, revision: number, version: number]>('homes');

/** A staging copy shares its texts with its agent in production. */
function familyOf(state: RecordReader, agent: string): string {
  return recorded(state, agents, [agent]).staging?.production ?? agent;
}

function moveHome(state: Records, { data }: { data: { agent: string; revision: number } }): void {
  const { agent, number, version, hash } = recorded(state, revisions, [data.agent, data.revision]);
  state.put(homes, [familyOf(state, agent), hash], [agent, number, version]);
}

/** It runs after the fold of revisions. */
export const authorFold: Fold = {
  RevisionSaved(state, event) {
    if (!state.get(homes, [familyOf(state, event.data.agent), event.data.hash])) moveHome(state, event);
  },
  RevisionApproved: moveHome,
  RevisionActivated(state, event) {
    if (event.data.mode === 'live') moveHome(state, event);
  },
  AgentPromoted: moveHome,
};

/**
 * The revision from which a member's unreviewed text came into this one, by however many forks, rebases and equal saves.
 * Without it, a colleague's copy would let an author approve their own words.
 */
export function unreviewedSourceBy(state: RecordReader, revision: Revision, member: string): Revision | undefined {
  const origins = new Map<string, Origin>();
  const follow = (from: Origin): void => {
    for (const origin of originsOf(state, from))
      origins.set(`${origin.source.agent} ${origin.source.number} ${origin.version}`, origin);
  };
  follow({ source: revision, version: revision.version });
  for (const origin of origins.values()) {
    const { source, version } = origin;
    // What is reviewed is then the change, which the authors of the rest may judge.
    const isChangeToProduction = source.hash !== revision.hash && isOfProduction(state, source);
    if (version === source.version && (source.approval || source.wasLive || isChangeToProduction)) continue;
    if (hadSaved(state, origin, member)) return source;
    follow(origin);
  }
  return undefined;
}

function* originsOf(state: RecordReader, { source: revision, version }: Origin): Generator<Origin, void> {
  const first = originOf(state, revision);
  if (first) yield first;
  for (let number = 2; number <= version; number++) {
    const { hash, rebasedOn } = findVersion(state, revision, number);
    const merged = rebasedOn && findRevision(state, revision.agent, rebasedOn);
    if (merged) yield { source: merged, version: merged.version };
    const [agent, home, saved] = recorded(state, homes, [familyOf(state, revision.agent), hash]);
    if (agent !== revision.agent || home !== revision.number)
      yield { source: findRevision(state, agent, home), version: saved };
  }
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
