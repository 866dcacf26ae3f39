import { hash } from 'node:crypto';
import type * as api from '#libs/api/routes/releases/release';
import type { Configuration } from '#libs/configuration/schema';
import { type Caller, may } from '#libs/domain/access/caller';
import type { Mode } from '#libs/domain/agents/settings';
import { findAgent, modeOf } from '#libs/domain/agents/state';
import { isErased } from '#libs/domain/kernel/erased';
import type { Event } from '#libs/domain/kernel/event';
import { type Sealable, sealed, unhidden } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { type Revision, revisions } from '#libs/domain/revisions/state';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { presentRevision } from '#projections/revisions/present';
import { revisionsView } from '#projections/revisions/projection';
import type { TimelineFilter } from '#projections/timeline/search';

/** What an application runs an agent by. */
export interface Release {
  mode: Mode;
  paused: boolean;
  active: Revision;
  rollout?: { id: string; salt: string; percent: number; candidate: Revision };
}

export const RELEASE_VIEWS = [revisionsView];

/** The events of an agent that may change its release. A wait sleeps through any other. */
const CHANGES: Event['type'][] = [
  'RevisionActivated',
  'RevisionRolledBack',
  'RolloutStarted',
  'RolloutAdvanced',
  'RolloutEnded',
  'AgentPaused',
  'AgentResumed',
  'AgentPromoted',
  'AgentReturnedToDryRun',
];

export function changesOfRelease(agent: string): TimelineFilter[] {
  return [{ subject: `agent/${agent}`, type: CHANGES }, { type: 'ContentErased' }];
}

export function releaseOf(views: RecordReader, name: string): Release {
  const agent = findAgent(views, name);
  const active = recorded(views, revisions, [name, agent.activeRevision]);
  const { split } = agent;
  const rollout = split && {
    id: split.rollout,
    salt: split.salt,
    percent: split.phases.at(-1)!.percent,
    candidate: recorded(views, revisions, [name, split.candidate]),
  };
  return { mode: modeOf(agent), paused: agent.paused, active, rollout };
}

/** It follows from what the release means to this caller, so it is the same on every node. */
export function tagOfRelease(views: RecordReader, release: Release, withheld: boolean): string {
  const { mode, paused, active, rollout } = release;
  const meaningOf = (revision: Revision): unknown[] => [
    revision.number,
    revision.hash,
    isErased(views, revision.config),
  ];
  // Each phase has a tag of its own, even at the same share, since a report's position says which phase counts it.
  const split = rollout && [rollout.id, findAgent(views, active.agent).split?.phases.length];
  return hash('sha256', JSON.stringify([mode, paused, withheld, meaningOf(active), split]), 'base64url').slice(0, 22);
}

export function presentRelease(
  views: Snapshot,
  { mode, paused, active, rollout }: Release,
  caller: Caller,
): Sealable<api.Release> {
  const toRun = (revision: Revision): Sealable<api.Release['active']> => {
    const shown = presentRevision(views, revision, caller);
    if (may(caller, 'claim')) shown.config = unhidden(sealed<Configuration>(revision.config)!);
    return shown;
  };
  return {
    position: views.position,
    mode,
    paused,
    active: toRun(active),
    rollout: rollout ? { ...rollout, candidate: toRun(rollout.candidate) } : null,
  };
}
