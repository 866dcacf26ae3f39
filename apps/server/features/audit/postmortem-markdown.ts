import type { Change, Period, Postmortem } from '#libs/api/routes/audit/postmortem';
import type { Person } from '#libs/api/routes/people';
import { Mode } from '#libs/domain/agents/settings';
import { actorName } from '#libs/wording/people';
import { fenced, plain, table } from './markdown.js';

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
  From: ({ since }) => since,
  To: ({ until }) => until,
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

function headline({ kind, revision, previous }: Change): string {
  if (kind === 'rollback') return `Rollback from revision ${previous} to ${revision}`;
  return previous === null ? `Revision ${revision} is the first` : `Revision ${revision} replaces ${previous}`;
}

function differenceBlocks({ revision, previous, diff, capabilityChanges }: Change): string[] {
  if (previous === null) return [];
  const patches = diff?.map(({ field, patch }) => fenced('diff', `--- ${field}\n+++ ${field}\n${patch}`));
  const capabilities = table(capabilityChanges ?? [], {
    Capability: ({ field }) => field,
    Item: ({ item }) => item,
    Change: ({ change }) => change,
    Effect: ({ effect }) => effect,
  });
  return [
    ...(patches ?? ['The diff is not available: a configuration was erased.']),
    ...(diff?.some(({ cut }) => cut === 'patch')
      ? [`The diff is cut short. Compare revision ${revision} with ${previous} to see it whole.`]
      : []),
    ...(capabilityChanges?.length ? [capabilities] : []),
  ];
}

function changeBlocks(change: Change, named: (member: string) => string): string[] {
  const { time, actor, position, name, reason, savedBy, approvedBy, mode, before, after } = change;
  const sides = [...(before ? [{ ...before, mode, side: 'Before' }] : []), { ...after, mode, side: 'After' }];
  const facts = {
    When: `${time}, at position ${position}`,
    By: named(actor),
    Name: name,
    Reason: reason ?? 'none given, or erased',
    'Saved by': savedBy.map(named).join(', '),
    'Approved by': approvedBy === null ? 'nobody' : named(approvedBy),
  };
  return [
    `### ${headline(change)}`,
    Object.entries(facts)
      .flatMap(([label, fact]) => (fact === null ? [] : `- ${label}: ${plain(fact)}`))
      .join('\n'),
    ...differenceBlocks(change),
    table(sides, { Side: ({ side }) => side, ...PERIOD_COLUMNS }),
  ];
}

function writeBlocks({ writes, writesCut }: Postmortem): string[] {
  if (writes.length === 0) return ['None.'];
  return [
    ...(writesCut ? [`Only the latest ${writes.length} writes are listed.`] : []),
    table(writes, {
      Time: ({ calledAt }) => calledAt,
      Revision: ({ revision }) => revision,
      Tool: ({ tool }) => tool,
      Outcome: ({ status }) => status,
      Run: ({ run }) => run,
    }),
  ];
}

/** Hashes and manifests are in the JSON, and tell a reader nothing. */
function detailsOf({ agent, hash, manifest, commit, ...data }: Record<string, unknown>): string {
  return Object.entries(data)
    .flatMap(([key, value]) =>
      value === null ? [] : `${key} ${typeof value === 'string' ? value : JSON.stringify(value)}`,
    )
    .join(', ');
}

export function postmortemMarkdown(report: Postmortem, people: Person[]): string {
  const named = (actor: string): string => actorName(actor, people.find(({ member }) => member === actor)?.person);
  const blocks = [
    `# Post-mortem: ${plain(report.agent)}`,
    `From ${report.since} to ${report.until}. A production run counts for the period in which it started.`,
    '## What was active',
    table(report.periods.flatMap(rowsOf), PERIOD_COLUMNS),
    '## Changes',
    ...(report.changes.length === 0 ? ['None.'] : report.changes.flatMap((change) => changeBlocks(change, named))),
    '## Triggers that were disabled',
    table(report.triggersDisabled, {
      Time: ({ time }) => time,
      Trigger: ({ trigger }) => trigger,
      By: ({ actor }) => named(actor),
      Why: ({ reason, queue, revision }) =>
        reason === 'requested' ? 'On request' : `Revision ${revision} does not consume the queue ${queue}`,
    }),
    '## Real writes',
    ...writeBlocks(report),
    '## Timeline',
    ...(report.timelineCut ? [`Only the latest ${report.timeline.length} events are listed.`] : []),
    table(report.timeline, {
      Position: ({ position }) => position,
      Time: ({ time }) => time,
      Actor: ({ actor }) => named(actor),
      Event: ({ type }) => type,
      Details: ({ data }) => detailsOf(data),
    }),
  ];
  return `${blocks.join('\n\n')}\n`;
}
