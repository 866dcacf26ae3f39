import { Mode } from '#libs/domain/agents/settings';
import { toolUseFold } from '#libs/domain/calls/state';
import { criteriaFold, criteriaTables } from '#libs/domain/evaluations/fold';
import { waitsFold } from '#libs/domain/runs/approval-waits';
import { RunSource, RunStatus } from '#libs/domain/runs/events';
import { runFold, stepBatches, waitingCounts } from '#libs/domain/runs/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';
import { judgingFold } from './judging.js';
import { lateEndOf } from './late-ends.js';
import { lostTagsFold, type TaggedRun } from './lost-tags.js';
import { recalledRuns, recalledUsers, recallFold, recallTotals, toldMembers } from './recall.js';
import { shortIdFold, shortIds } from './short-ids.js';

/** An index seeks one set, so a criterion that a run missed is also a member together with each of the run's tools. */
export function missWith(criterion: string, tool: string | undefined): string {
  return tool === undefined ? criterion : `${criterion},${tool}`;
}

function millisecondsOf(time: string | undefined): number | undefined {
  return time === undefined ? undefined : Date.parse(time);
}

const NOT_STARTED = 'not-started';
const BY_OWNER = [[], ['agent'], ['revision'], ['agent', 'revision']] as const;
const FEW_VALUED = ['status', 'source', 'mode'] as const;

export const runList = listing(recalledRuns, {
  fixed: {
    agent: ({ agent }) => agent,
    source: ({ source }) => source,
    case: (run) => run.case,
    conversation: ({ labels }) => labels?.hashes?.conversation,
    user: ({ labels }) => labels?.hashes?.user,
    traceId: ({ labels }) => labels?.hashes?.traceId,
    lateEnd: lateEndOf,
  },
  changing: {
    status: ({ status }) => status,
    revision: ({ pin }) => pin?.revision,
    mode: ({ start }) => start?.mode ?? NOT_STARTED,
    verdict: ({ verdict }) => verdict,
    started: ({ start }) => millisecondsOf(start?.at),
    ended: ({ finishedAt }) => millisecondsOf(finishedAt),
  },
  sets: {
    tag: ({ labels, lostTags }: TaggedRun) => (lostTags ? [] : (labels?.hashes?.tags ?? [])),
    tool: (run) => (run.told ? [...(run.tools ?? []), ...toldMembers(run)] : (run.tools ?? [])),
    missed: ({ missed = [], tools = [] }) =>
      missed.flatMap((id) => [undefined, ...tools].map((tool) => missWith(id, tool))),
  },
  options: { status: RunStatus.options, source: RunSource.options, mode: [...Mode.options, NOT_STARTED] },
  indexes: [
    ...BY_OWNER.map((owner) => [...owner, ...FEW_VALUED]),
    // An index holds no row with an empty cell, so these cost nothing until a run with criteria completes.
    ...BY_OWNER.map((owner) => [...owner, 'verdict' as const, ...FEW_VALUED]),
  ],
  selective: ['case', 'traceId', 'conversation', 'user', 'lateEnd'],
});

/** Runs and their transcripts. */
export const runsView = foldedProjection({
  name: 'runs',
  version: 7,
  folds: [runFold, waitsFold, recallFold, toolUseFold, criteriaFold, judgingFold, shortIdFold, lostTagsFold],
  tables: [stepBatches, waitingCounts, ...criteriaTables, shortIds, recallTotals, recalledUsers],
  listings: [runList],
});
