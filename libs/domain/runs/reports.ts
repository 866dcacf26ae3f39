import { type Caller, sees } from '../access/caller.js';
import { findAgent, noSuchAgent } from '../agents/state.js';
import { type Context, type Decision, sealIfGiven } from '../kernel/decision.js';
import type { DataOf, NewEvent } from '../kernel/event.js';
import { type HashedLabels, sealLabels } from '../kernel/labels.js';
import { Refusal } from '../kernel/refusal.js';
import type { RecordReader } from '../kernel/state.js';
import { raiseAlerts } from '../notices/decisions.js';
import { findRevision, findVersion } from '../revisions/state.js';
import { checkAssignment } from './assignment.js';
import type { FailureCause, PricedUsage } from './events.js';
import { requestsFor, withoutContent } from './forgotten.js';
import { debutOf, periodNow, periodWhen } from './production-history.js';
import { runs } from './state.js';
import { noteTelling, type Telling } from './told-calls.js';

/** An application's word on a run that has happened. Its times are in UTC, as `toISOString` writes them. */
export interface Report {
  id: string;
  agent: string;
  revision: number;
  startedAt: string;
  endedAt: string;
  outcome: 'completed' | 'failed';
  reason?: 'worker-lost';
  cause?: FailureCause;
  input?: unknown;
  output?: unknown;
  steps?: unknown[];
  telling?: Telling;
  usage?: PricedUsage[];
  position?: number;
  labels?: HashedLabels;
  /** An erasure has reached its trace. */
  isErased?: true;
}

export type ReportResult = 'recorded' | 'duplicate';

/** Whether a report is a repeat. It refuses one that cannot be recorded. */
export function isDuplicate(
  state: RecordReader,
  caller: Pick<Caller, 'agents'>,
  { id, agent, revision }: Pick<Report, 'id' | 'agent' | 'revision'>,
): boolean {
  if (!sees(caller, agent)) throw noSuchAgent(agent);
  const known = state.get(runs, [id]);
  if (known?.source === 'reported' && known.agent === agent) return true;
  if (known) throw new Refusal('name-taken', `Another run has the id ${id}. Give each run a UUID of its own.`);
  findRevision(state, agent, revision);
  if (debutOf(state, agent, revision) !== undefined) return false;
  throw new Refusal(
    'never-active',
    `Revision ${revision} of "${agent}" has never been in production, so no run of it can be reported. Name the revision that the run used.`,
  );
}

/** It refuses before its first event, so that a batch can go on without the run. */
export function* recordReport(
  context: Context & { caller: Pick<Caller, 'agents'> },
  report: Report,
): Decision<ReportResult> {
  const { state, time, caller } = context;
  const { id, agent } = report;
  if (isDuplicate(state, caller, report)) return 'duplicate';

  const startedAt = earlier(report.startedAt, time);
  const isLate = requestsFor(state, report.labels?.hashes).some(({ before }) => startedAt < before);
  if (report.isErased || (isLate && !findAgent(state, agent).settings.legalHold))
    yield* withoutContent(context, id, (unstoring) => reported(unstoring, report));
  else yield reported(context, report);
  if (report.outcome === 'failed') yield* raiseAlerts(context, { id, agent });
  return 'recorded';
}

function reported(context: Context, report: Report): NewEvent {
  const { state, time } = context;
  const { id: run, agent, revision, outcome, reason, usage, position, steps = [] } = report;
  const { version, hash, manifest } = findVersion(state, findRevision(state, agent, revision));
  const [startedAt, endedAt] = [earlier(report.startedAt, time), earlier(report.endedAt, time)];
  const { stale, mode } = standingOf(state, report, startedAt);
  const labels = sealLabels(context, report.labels);
  return {
    type: 'RunReported',
    data: {
      run,
      agent,
      revision,
      version,
      hash,
      mode,
      startedAt,
      endedAt,
      outcome,
      reason,
      cause: report.cause,
      steps: steps.length,
      ...(report.telling && noteTelling(state, manifest, report.telling, 'reported')),
      usage,
      position,
      stale,
      ...checkAssignment(context, report, report.labels?.conversation ?? run),
      labels: labels.hashes,
    },
    seals: {
      input: sealIfGiven(context, report.input),
      steps: steps.length > 0 ? context.seal(steps) : undefined,
      output: sealIfGiven(context, report.output),
      ...labels.seals,
    },
  };
}

function earlier(one: string, other: string): string {
  return one < other ? one : other;
}

function standingOf(
  state: RecordReader,
  { agent, revision, position }: Report,
  startedAt: string,
): Pick<DataOf<'RunReported'>, 'stale' | 'mode'> {
  const debut = debutOf(state, agent, revision) ?? Infinity;
  // A start before the revision's debut says only that the application's clock is behind.
  const atStart = periodWhen(state, agent, ({ time }) => time <= startedAt);
  const stale = atStart !== undefined && atStart.position > debut && !atStart.revisions.includes(revision);
  const atPosition = position === undefined ? undefined : periodWhen(state, agent, (each) => each.position <= position);
  return { stale, mode: (atPosition ?? periodNow(state, agent)).mode };
}
