import type { Entrance, Incident, OtherChange, PeriodFigures, Postmortem } from '#libs/api/routes/audit/postmortem';
import { recallWords } from '#libs/wording/recall';
import { trialText, verdictText } from '#libs/wording/trials';
import { count, shortId, shortTime } from '#libs/wording/words';

const MOST_NAMED = 5;
const LONGEST_QUOTE = 300;
const LIST = new Intl.ListFormat('en-GB');

function listed(names: string[]): string {
  const more = names.length - MOST_NAMED;
  return LIST.format(more > 1 ? [...names.slice(0, MOST_NAMED), `${more} more`] : names);
}

function quoted(text: string): string {
  // The sentence around it brings its own full stop.
  const characters = [...text.replace(/\s+/g, ' ').trim().replace(/\.$/, '')];
  return `“${characters.slice(0, LONGEST_QUOTE).join('')}${characters.length > LONGEST_QUOTE ? '…' : ''}”`;
}

/** In its two largest units. */
function timeBetween(from: string, to: string): string {
  const seconds = Math.round((Date.parse(to) - Date.parse(from)) / 1000);
  const amounts = {
    day: seconds / 86_400,
    hour: (seconds / 3600) % 24,
    minute: (seconds / 60) % 60,
    second: seconds % 60,
  };
  const parts = Object.entries(amounts).map(([unit, amount]) => amount >= 1 && count(Math.floor(amount), unit));
  const largest = parts.findIndex(Boolean);
  return largest < 0
    ? 'less than a second'
    : parts
        .slice(largest, largest + 2)
        .filter(Boolean)
        .join(' ');
}

function whatChanged({ revision, name, previous, diff, capabilityChanges }: Entrance): string {
  const subject = `Revision ${revision}${name ? `, ${quoted(name)},` : ''}`;
  if (previous === null) return `${subject} was the agent's first.`;
  if (diff === null) return `${subject} followed revision ${previous}. What it changed has been erased.`;
  if (diff.length === 0) return `${subject} has the same configuration as revision ${previous}.`;
  const tools = (change: string): string[] => {
    const items = (capabilityChanges ?? []).flatMap(
      (each) => (each.field === 'tools' && each.change === change && each.item) || [],
    );
    return items.length > 0 ? [`It ${change} ${listed(items)}.`] : [];
  };
  const fields = LIST.format(diff.map(({ field }) => field));
  return [`${subject} changed the ${fields} of revision ${previous}.`, ...tools('added'), ...tools('removed')].join(
    ' ',
  );
}

const RELEASED = { activation: 'activated it', rollback: 'went back to it', rollout: 'began to roll it out' };

function whoReleased({ savedBy, approvedBy, actor, kind, time, reason }: Entrance): string {
  const saved = savedBy.length > 0 ? `It was saved by ${listed(savedBy)} and approved` : 'It was approved';
  const why = reason ? `, saying ${quoted(reason)}` : ', with no reason on record';
  return `${saved} by ${approvedBy ?? 'nobody'}, and ${actor} ${RELEASED[kind]} at ${shortTime(time)}${why}.`;
}

function whatTrialSaid({ trial }: Incident): string {
  if (!trial) return 'It had no trial before that.';
  const verdict = trial.verdict === 'incomplete' ? 'was incomplete' : trial.verdict;
  return `Its trial ${verdict} (${trialText(trial)}). ${verdictText(trial)}`.trim();
}

function firstBad({ firstBadRun, release, figures }: Incident): string {
  if (!firstBadRun)
    return figures.runs === 0 ? 'No run of it started.' : 'None of its runs has failed or been found to have an issue.';
  const { run, startedAt, failed } = firstBadRun;
  const delay = startedAt >= release.time ? `, ${timeBetween(release.time, startedAt)} after the release` : '';
  return `The first bad run, ${shortId(run)}, started at ${shortTime(startedAt)}${delay}, and ${failed ? 'failed' : 'had an issue'}.`;
}

function ratesOf({ completed, failed, evaluated, withIssues }: PeriodFigures): string {
  const issues = evaluated > 0 ? `, and ${withIssues} of ${evaluated} judged had issues` : '';
  return `${failed} of ${completed + failed} failed${issues}`;
}

function howRunsWent({ figures, baseline, mode, release }: Incident): string[] {
  if (figures.completed + figures.failed === 0) return [];
  const against = baseline && baseline.completed + baseline.failed > 0;
  return [
    `Of its ${mode === 'live' ? 'live' : 'dry'} runs, ${ratesOf(figures)}.`,
    ...(against ? [`On revision ${release.previous}, ${ratesOf(baseline)}.`] : []),
  ];
}

const ENDED = {
  rollback: 'It was rolled back',
  'rollout-stopped': 'Its rollout was stopped',
  replaced: 'It was replaced',
};

function howItEnded({ end, release, firstBadRun }: Incident): string {
  if (!end) return 'It is still in production.';
  const { kind, actor, time, reason, evidence } = end;
  const sinceBad =
    firstBadRun && firstBadRun.startedAt <= time
      ? ` and ${timeBetween(firstBadRun.startedAt, time)} after the first bad run`
      : '';
  const measure =
    evidence && (['failures', 'issues'].includes(evidence.measure) ? evidence.measure : `${evidence.measure} issues`);
  const why = evidence
    ? `, on evidence of more ${measure}: ${evidence.candidate.hits} of ${evidence.candidate.trials} against ${evidence.baseline.hits} of ${evidence.baseline.trials}`
    : reason
      ? `, saying ${quoted(reason)}`
      : '';
  return `${ENDED[kind]} at ${shortTime(time)}, ${timeBetween(release.time, time)} after the release${sinceBad}, by ${actor}${why}.`;
}

const OTHER_NAMES: Record<OtherChange['kind'], string> = {
  catalog: 'a change to the catalog',
  judge: 'a change of the judge',
  credentials: 'a change of credentials',
  wiring: "a change to the agent's wiring",
  downtime: 'downtime',
};

function whatElse({ incident, changes, rollouts, otherChanges }: Found): string {
  const withdrawn = new Set([
    ...changes.flatMap(({ kind, previous }) => (kind === 'rollback' ? previous! : [])),
    ...rollouts.flatMap(({ status, revision }) => (status === 'stopped' ? revision : [])),
  ]);
  const others = [...withdrawn]
    .filter((revision) => revision !== incident?.revision)
    .map((revision) => `revision ${revision}`);
  const kinds = [...new Set(otherChanges.map(({ kind }) => OTHER_NAMES[kind]))];
  return [
    kinds.length > 0
      ? `The window also holds ${LIST.format(kinds)}.`
      : 'The window holds no downtime, and no change to the catalog, the judge, credentials or wiring.',
    ...(others.length > 0 ? [`Also withdrawn: ${listed(others)}.`] : []),
  ].join(' ');
}

type Found = Pick<Postmortem, 'incident' | 'changes' | 'rollouts' | 'otherChanges'>;

/** The answer that a post-mortem leads with, a paragraph at a time. */
export function summaryOf(found: Found): string[] {
  const { incident } = found;
  if (!incident) return ['No revision was released or withdrawn in this window.', whatElse(found)];
  return [
    [whatChanged(incident.release), whoReleased(incident.release), whatTrialSaid(incident)].join(' '),
    [firstBad(incident), ...howRunsWent(incident), howItEnded(incident)].join(' '),
    recallWords(incident.revision, incident.totals),
    whatElse(found),
  ];
}
