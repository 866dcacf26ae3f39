import { z } from 'zod';
import type { Manifest } from '#libs/configuration/candidate';
import { findAgent } from '../agents/state.js';
import { notFound } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, type RecordReader, table } from '../kernel/state.js';

export const RevisionState = z.enum(['draft', 'candidate', 'active', 'inactive']);
export type RevisionState = z.infer<typeof RevisionState>;

/** A change of the active revision. */
export interface Switch {
  to: number;
  by: string;
  at: string;
  via?: 'push' | 'import';
  import?: string;
  rollback?: { from: number; clock: number; hasEvidence: boolean };
}

export interface Revision {
  agent: string;
  number: number;
  state: RevisionState;
  abandoned?: true;
  /** The latest version, and its hash and content. */
  version: number;
  hash: string;
  config: Seal;
  provenance?: Seal;
  note?: Seal;
  createdBy: string;
  createdAt: string;
  forkedFrom?: number;
  /** The revision that it builds on: as a rule, the one that was active at its fork or its last rebase. */
  base?: number;
  savedBy: string[];
  approval?: { by: string; at: string; signedIn?: true };
  /** Its latest activation, or the latest return to it. */
  activation?: Switch;
  /** The position of its first activation, or else of its rollout, and the revision that was active until then. */
  firstActivated?: number;
  firstReplaced?: number;
  /** The one whose candidate it is or was. */
  rollout?: string;
  /** How it last stopped being active. */
  left?: Switch;
  wasLive?: true;
  deployedFrom?: { copy: string; revision: number };
  /** The proposal that was saved in it. */
  proposal?: string;
}

export interface Version {
  agent: string;
  revision: number;
  version: number;
  hash: string;
  config: Seal;
  provenance?: Seal;
  manifest: Manifest;
  /** Version 1 of a fork is a copy of this one. */
  copyOf?: [revision: number, version: number];
  /** The revision's base as of this version. */
  base?: number;
  /** It took in the changes of that revision. */
  rebasedOn?: number;
  savedBy: string;
  savedAt: string;
}

export interface Edits {
  config: Seal;
  hash: string;
  baseVersion: number;
  editedAt: string;
}

/** What is known of an agent's history as a whole. */
export interface Lineage {
  latest: number;
  /** The last revision that a push or an import activated. */
  lastPushed?: number;
  lastImported?: { revision: number; hash: string };
}

export interface ImportedCommit {
  agent: string;
  revision: number;
  provenance: Seal;
}

export const revisions = table<[agent: string, number: number], Revision>('revisions');
export const versions = table<[agent: string, revision: number, version: number], Version>('versions');
export const edits = table<[agent: string, revision: number, member: string], Edits>('edits');
export const lineages = table<[agent: string], Lineage>('lineages');
export const openDrafts = table<[agent: string, hash: string, number: number], number>('open_drafts');
export const importedCommits = table<[agent: string, commit: string], ImportedCommit>('imported_commits');

export function findRevision(state: RecordReader, agent: string, number: number): Revision {
  findAgent(state, agent);
  const revision = state.get(revisions, [agent, number]);
  if (!revision) throw notFound(`revision ${number} of the agent "${agent}"`);
  return revision;
}

export function activeRevision(state: RecordReader, agent: string): Revision {
  return recorded(state, revisions, [agent, findAgent(state, agent).activeRevision]);
}

/** By default the latest. */
export function findVersion(state: RecordReader, revision: Revision, number = revision.version): Version {
  const version = state.get(versions, [revision.agent, revision.number, number]);
  if (!version) throw notFound(`version ${number} of revision ${revision.number}`);
  return version;
}

/** It changes with the edits, and a caller names it to say which edits it saw. */
export function tagOf(own: Edits | undefined): string {
  return own ? `${own.baseVersion}-${own.hash.slice(0, 16)}` : 'none';
}

/** It builds on another revision than the active one. */
export function isOutdated(state: RecordReader, revision: Revision): boolean {
  return revision.state === 'draft' && revision.base !== findAgent(state, revision.agent).activeRevision;
}

/** Making it the active revision would be an activation, and no rollback. */
export function isUnreleased({ state }: Revision): boolean {
  return state === 'draft' || state === 'candidate';
}

export function isOpenDraft({ state, abandoned }: Revision): boolean {
  return state === 'draft' && !abandoned;
}
