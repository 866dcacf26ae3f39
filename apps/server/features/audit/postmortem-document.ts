import type { Change, Entrance, Period, Postmortem } from '#libs/api/routes/audit/postmortem';
import { Mode } from '#libs/domain/agents/settings';
import { shortTime } from '#libs/wording/words';
import type { Markup } from './markup.js';

function percent(rate: number | null): string | null {
  return rate === null ? null : `${(rate * 100).toFixed(1)}%`;
}

type Row = Period & { mode: Mode | null };

/** A row for each mode that has runs, so that no rate mixes the two. */
function rowsOf(period: Period): Row[] {
  const rows = Mode.options.map((mode) => ({ ...period, ...period.byMode[mode], mode })).filter(({ runs }) => runs > 0);
  return rows.length > 0 ? rows : [{ ...period, mode: null }];
}

const PERIOD_COLUMNS: Record<string, (period: Row) => string | number | null> = {
  Revision: ({ revision }) => revision,
  From: ({ since }) => shortTime(since),
  To: ({ until }) => shortTime(until),
  Mode: ({ mode }) => mode,
  Runs: ({ runs }) => runs,
  Completed: ({ completed }) => completed,
  Failed: ({ failed }) => failed,
  'Failure rate': ({ failureRate }) => percent(failureRate),
  Evaluated: ({ evaluated }) => evaluated,
  'With issues': ({ withIssues }) => withIssues,
  'Issue rate (95% interval)': ({ issueRate, interval: [low, high] }) =>
    issueRate === null ? null : `${percent(issueRate)} (${percent(low)} to ${percent(high)})`,
};

function headline({ kind, revision, previous }: Entrance): string {
  if (kind === 'rollback') return `Rollback from revision ${previous} to ${revision}`;
  if (kind === 'rollout') return `Revision ${revision} is rolled out beside ${previous}`;
  return previous === null ? `Revision ${revision} is the first` : `Revision ${revision} replaces ${previous}`;
}

function differenceBlocks({ revision, previous, diff, capabilityChanges }: Entrance, to: Markup): string[] {
  if (previous === null) return [];
  const capabilities = to.table(capabilityChanges ?? [], {
    Capability: ({ field }) => field,
    Item: ({ item }) => item,
    Change: ({ change }) => change,
    Effect: ({ effect }) => effect,
  });
  return [
    ...(diff?.map(({ field, patch }) => to.diff(`--- ${field}\n+++ ${field}\n${patch}`)) ?? [
      to.paragraph('The diff is not available: a configuration was erased.'),
    ]),
    ...(diff?.some(({ cut }) => cut === 'patch')
      ? [to.paragraph(`The diff is cut short. Compare revision ${revision} with ${previous} to see it whole.`)]
      : []),
    ...(capabilityChanges?.length ? [capabilities] : []),
  ];
}

function entranceBlocks(entrance: Entrance, to: Markup): string[] {
  const { time, actor, position, name, reason, savedBy, approvedBy } = entrance;
  const facts = {
    When: `${time}, at position ${position}`,
    By: actor,
    Name: name,
    Reason: reason ?? 'none given, or erased',
    'Saved by': savedBy.join(', '),
    'Approved by': approvedBy ?? 'nobody',
  };
  return [
    to.heading(3, headline(entrance)),
    to.list(Object.entries(facts).flatMap(([label, fact]) => (fact === null ? [] : `${label}: ${fact}`))),
    ...differenceBlocks(entrance, to),
  ];
}

function changeBlocks(change: Change, to: Markup): string[] {
  const { mode, before, after } = change;
  const sides = [...(before ? [{ ...before, mode, side: 'Before' }] : []), { ...after, mode, side: 'After' }];
  return [...entranceBlocks(change, to), to.table(sides, { Side: ({ side }) => side, ...PERIOD_COLUMNS })];
}

function rolloutBlocks(rollout: Postmortem['rollouts'][number], to: Markup): string[] {
  const { verdict, candidate } = rollout;
  return [...entranceBlocks(rollout, to), to.paragraph(verdict), to.table(rowsOf(candidate), PERIOD_COLUMNS)];
}

function rateBlocks(report: Postmortem, to: Markup): string[] {
  const { mode, points } = report.rates;
  if (points.length === 0) return [to.paragraph('No production run ended in this window.')];
  return [to.paragraph(`Of ${mode === 'live' ? 'live' : 'dry'} runs, by when they ended, in UTC.`), to.chart(report)];
}

/** Hashes and manifests are in the JSON, and tell a reader nothing. */
function detailsOf({ agent, hash, manifest, commit, ...data }: Record<string, unknown>): string {
  return Object.entries(data)
    .flatMap(([key, value]) =>
      value === null ? [] : `${key} ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    )
    .join(', ');
}

/** The blocks of the document: the answer, the rates, and then the evidence. */
export function documentOf(report: Postmortem, to: Markup): string[] {
  const { changes, rollouts, writes, timeline } = report;
  const cutTo = (isCut: boolean, kept: string): string[] =>
    isCut ? [to.paragraph(`Only the latest ${kept} are listed.`)] : [];
  const entrances = [...changes, ...rollouts].sort((one, other) => one.position - other.position);
  return [
    to.heading(1, `Post-mortem: ${report.agent}`),
    ...report.summary.map(to.paragraph),
    to.heading(2, 'Rates'),
    ...rateBlocks(report, to),
    to.heading(2, 'What was active'),
    to.paragraph(
      `From ${report.since} to ${report.until}. A production run counts for the period in which it started.`,
    ),
    to.table(report.periods.flatMap(rowsOf), PERIOD_COLUMNS),
    to.heading(2, 'Changes'),
    ...(entrances.length === 0 ? [to.paragraph('None.')] : []),
    ...entrances.flatMap((each) => ('candidate' in each ? rolloutBlocks(each, to) : changeBlocks(each, to))),
    to.heading(2, 'What else changed'),
    to.table(report.otherChanges, {
      Time: ({ time }) => shortTime(time),
      Kind: ({ kind }) => kind,
      By: ({ actor }) => actor,
      What: ({ text }) => text,
    }),
    to.heading(2, 'Triggers that were disabled'),
    to.table(report.triggersDisabled, {
      Time: ({ time }) => time,
      Trigger: ({ trigger }) => trigger,
      By: ({ actor }) => actor,
      Why: ({ reason, queue, revision }) =>
        reason === 'requested' ? 'On request' : `Revision ${revision} does not consume the queue ${queue}`,
    }),
    to.heading(2, 'Real writes'),
    ...cutTo(report.writesCut, `${writes.length} writes`),
    to.table(writes, {
      Time: ({ calledAt }) => calledAt,
      Revision: ({ revision }) => revision,
      Tool: ({ tool }) => tool,
      Outcome: ({ status }) => status,
      Run: ({ run }) => run,
    }),
    to.heading(2, 'Timeline'),
    ...cutTo(report.timelineCut, `${timeline.length} events`),
    to.table(timeline, {
      Position: ({ position }) => position,
      Time: ({ time }) => time,
      Actor: ({ actor }) => actor,
      Event: ({ type }) => type,
      Details: ({ data }) => detailsOf(data),
    }),
  ];
}
