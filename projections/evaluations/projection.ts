import { derivationFold, derivationOutbox, derivations } from '#libs/domain/evaluations/derivation';
import { criteriaTables, evaluationFold } from '#libs/domain/evaluations/fold';
import {
  evaluations,
  judgeOutboxes,
  patternIndexes,
  patterns,
  scoreNames,
  totals,
  waitingConversations,
  waitingCriteria,
} from '#libs/domain/evaluations/state';
import type { Event } from '#libs/domain/kernel/event';
import { type Records, table } from '#libs/domain/kernel/state';
import { excusedRuns, excuseFold, lastDowntime } from '#libs/domain/releases/guard-excuses';
import { guardFold, watchRun } from '#libs/domain/releases/guard-fold';
import { guardConversations, guardProgress, guards, latestGuards } from '#libs/domain/releases/guard-state';
import { linePlaces } from '#libs/domain/releases/line';
import { countRun, rolloutFold, rolloutTables } from '#libs/domain/releases/rollout-fold';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';
import { lateRuns, lateSums } from './late-runs.js';
import { seriesEnds, seriesFold, seriesPoints } from './rollout-series.js';
import { countInStints, latestStints, stintFold, stints, withdrawals } from './stints.js';
import { countInWindows, partialSums } from './windows.js';

/** An activation or a rollback, as a chart of issue rates marks it. */
interface Mark {
  agent: string;
  time: string;
  revision: number;
  rollback: boolean;
  by: string;
}

const marks = table<[position: number], Mark>('activation_marks');

function mark(
  state: Records,
  { type, data, position, time, actor }: Event<'RevisionActivated' | 'RevisionRolledBack'>,
): void {
  state.put(marks, [position], {
    agent: data.agent,
    time,
    revision: data.revision,
    rollback: type === 'RevisionRolledBack',
    by: actor,
  });
}

export const marksOfAgent = listing(marks, { fixed: { agent: ({ agent }) => agent }, indexes: [['agent']] });

export const guardList = listing(guards, {
  fixed: { agent: ({ agent }) => agent },
  changing: { unheeded: ({ unheeded, end }) => (unheeded ? end?.status : undefined) },
  indexes: [['unheeded']],
});

export const totalsOfAgent = listing(totals, {
  fixed: { agent: ({ agent }) => agent, revision: ({ revision }) => revision, mode: ({ mode }) => mode },
  indexes: [['agent']],
});

/** Verdicts, each revision's figures for any window, guards and rollouts. */
export const evaluationsView = foldedProjection({
  name: 'evaluations',
  version: 4,
  folds: [
    excuseFold,
    evaluationFold(countInWindows, countInStints, watchRun, countRun),
    derivationFold,
    guardFold,
    rolloutFold,
    seriesFold,
    stintFold,
    { RevisionActivated: mark, RevisionRolledBack: mark },
  ],
  tables: [
    evaluations,
    ...criteriaTables,
    waitingConversations,
    waitingCriteria,
    scoreNames,
    patterns,
    patternIndexes,
    partialSums,
    lateSums,
    lateRuns,
    derivations,
    derivationOutbox,
    ...Object.values(judgeOutboxes),
    guardProgress,
    latestGuards,
    guardConversations,
    excusedRuns,
    lastDowntime,
    linePlaces,
    ...rolloutTables,
    seriesPoints,
    seriesEnds,
    stints,
    latestStints,
    withdrawals,
  ],
  listings: [guardList, totalsOfAgent, marksOfAgent],
});
