import type { Entrance, Incident, Postmortem } from '#libs/api/routes/audit/postmortem';
import type { Note } from '#libs/configuration/note';
import { findAgent } from '#libs/domain/agents/state';
import type { Event } from '#libs/domain/kernel/event';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { differenceAmong } from '#libs/domain/revisions/difference';
import { findRevision } from '#libs/domain/revisions/state';
import { presentStarted } from '#projections/evaluations/period';
import { type Stint, stintsOf } from '#projections/evaluations/stints';
import { revisionsView } from '#projections/revisions/projection';
import { NO_RUNS, recallTotals } from '#projections/runs/recall';
import { entriesAt, entriesMatching } from '#projections/timeline/entries';
import { reasonIn } from '#projections/tools/present';
import { presentTriedBefore } from '#projections/trials/present';
import { trialsView } from '#projections/trials/projection';
import type { QueryContext } from '../../platform/bus/endpoint.js';

type Beginning = Event<'RevisionActivated' | 'RevisionRolledBack' | 'RolloutStarted'>;
type Ending = Event<'RevisionActivated' | 'RevisionRolledBack' | 'RolloutEnded'>;

/** A revision's unbroken time in production: one stint, or that of its rollout and the one that followed. */
interface Episode {
  agent: string;
  revision: number;
  stints: [Stint, ...Stint[]];
  end: Stint['end'];
}

/** Latest first. */
function episodesOf(state: RecordReader, agent: string, revision: number): Episode[] {
  const episodes: Episode[] = [];
  for (const stint of stintsOf(state, agent, revision)) {
    if (stint.end?.how === 'completed' && episodes.length > 0) episodes.at(-1)!.stints.unshift(stint);
    else episodes.push({ agent, revision, stints: [stint], end: stint.end });
  }
  return episodes;
}

/** The last time that it was withdrawn, or else its latest time in production. */
export function episodeOf(state: RecordReader, agent: string, revision: number): Episode {
  findRevision(state, agent, revision);
  const episodes = episodesOf(state, agent, revision);
  const episode = episodes.find(({ end }) => end?.how === 'withdrawn') ?? episodes[0];
  if (episode) return episode;
  throw new Refusal(
    'never-active',
    `Revision ${revision} of "${agent}" has never been in production, so it has no post-mortem.`,
  );
}

/** The last one that was withdrawn in a window, or else the last that began in it. */
export function episodeIn(
  state: RecordReader,
  { agent, after, before }: { agent: string; after: number; before: number },
  { periods, rollouts }: Pick<Postmortem, 'periods' | 'rollouts'>,
): Episode | undefined {
  const revisions = new Set([...periods, ...rollouts].map(({ revision }) => revision));
  const episodes = [...revisions].flatMap((revision) => episodesOf(state, agent, revision));
  const lastBy = (positionOf: (episode: Episode) => number): Episode | undefined =>
    episodes
      .filter((episode) => positionOf(episode) > after && positionOf(episode) < before)
      .sort((one, other) => positionOf(other) - positionOf(one))[0];
  return (
    lastBy(({ end }) => (end?.how === 'withdrawn' ? end.position : -1)) ??
    lastBy(({ stints }) => stints.at(-1)!.position)
  );
}

const LEAST_MARGIN_MILLISECONDS = 3_600_000;
const SWITCHES = ['RevisionActivated', 'RevisionRolledBack'];

/**
 * As much time again on either side, for comparison, but not past the changes next to it. Stale runs are taken in.
 * A bound that was given stays.
 */
export async function windowAround(
  context: QueryContext,
  { agent, stints, end }: Episode,
  given: { since?: string; until?: string },
): Promise<typeof given> {
  const { views, workspace } = context;
  const [{ position, time }] = stints;
  const filter = { agent, type: SWITCHES };
  const [latest] = await entriesAt(workspace.log, [views.position]);
  const [earlier] = await entriesMatching(context, filter, { before: position, descending: true, limit: 1 });
  const [began, ended] = [Date.parse(time), Date.parse((end ?? latest!).time)];
  const margin = Math.max(ended - began, LEAST_MARGIN_MILLISECONDS);
  const from = Math.max(
    began - margin,
    earlier ? Date.parse(earlier.time) + 1 : Date.parse(findAgent(views, agent).createdAt),
  );
  const since = given.since ?? new Date(Math.min(from, began)).toISOString();
  if (!end) return { since, until: given.until };

  const [later] = await entriesMatching(context, filter, { after: end.position, before: views.position + 1, limit: 1 });
  const to = Math.min(ended + margin, later ? Date.parse(later.time) - 1 : Date.parse(latest!.time));
  const lastRun = Date.parse(stints.at(-1)!.last ?? time);
  return { since, until: given.until ?? new Date(Math.max(to, ended, lastRun)).toISOString() };
}

const KINDS = { RevisionActivated: 'activation', RevisionRolledBack: 'rollback', RolloutStarted: 'rollout' } as const;

/** Its diff is one of so many in the answer. */
export async function presentEntrance({ workspace }: QueryContext, event: Beginning, diffs: number): Promise<Entrance> {
  const { type, position, time, actor, data, seals } = event;
  const { agent, revision } = data;
  const previous = 'control' in data ? data.control : data.previous;
  // As of the change, so that an approval that came later is not taken for its own.
  const then = await workspace.views.at([revisionsView], position);
  const target = findRevision(then, agent, revision);
  return workspace.content.open<Entrance>({
    position,
    time,
    actor,
    kind: KINDS[type],
    revision,
    previous,
    name: sealed(target.note, ({ name }: Note) => name),
    reason: sealed(seals.note, ({ description, reason }: Partial<Note> & { reason?: string }) => reason ?? description),
    savedBy: target.savedBy,
    approvedBy: target.approval?.by ?? null,
    ...(previous === null
      ? { diff: null, capabilityChanges: null }
      : differenceAmong(diffs, findRevision(then, agent, previous), target)),
  });
}

async function presentEnd(
  { workspace }: QueryContext,
  { position, how }: NonNullable<Stint['end']>,
): Promise<Incident['end']> {
  const [{ type, time, actor, data, seals }] = (await entriesAt(workspace.log, [position])) as [Ending];
  const withdrawal = type === 'RolloutEnded' ? 'rollout-stopped' : 'rollback';
  return workspace.content.open<Incident['end']>({
    position,
    time,
    actor,
    kind: how === 'withdrawn' ? withdrawal : 'replaced',
    reason: reasonIn(seals.note),
    evidence: ('evidence' in data ? data.evidence : undefined) ?? null,
  });
}

/** Its diff stands among the changes too, so here it gets only a small share of the room. */
const INCIDENT_SHARE = 16;

export async function presentIncident(context: QueryContext, episode: Episode): Promise<Incident> {
  const { views, workspace, caller } = context;
  const { agent, revision, stints, end } = episode;
  const [beginning] = (await entriesAt(workspace.log, [stints[0].position])) as [Beginning];
  const release = await presentEntrance(context, beginning, INCIDENT_SHARE);
  const then = await workspace.views.at([revisionsView, trialsView], beginning.position);
  const { trials } = presentTriedBefore(then, caller, beginning.data, false);
  const byModeOf = (number: number, some: Stint[]): ReturnType<typeof presentStarted>['byMode'] =>
    presentStarted(
      views,
      { agent, revision: number },
      some.map(({ byMode }) => byMode),
    ).byMode;
  const own = byModeOf(revision, stints);
  const mode = own.live.runs > 0 ? 'live' : 'dry-run';
  const { previous } = release;
  return {
    revision,
    release,
    trial: trials.find(({ verdict }) => verdict !== null) ?? null,
    firstBadRun: stints.find(({ firstBad }) => firstBad)?.firstBad ?? null,
    end: end ? await presentEnd(context, end) : null,
    mode,
    figures: own[mode],
    baseline: previous === null ? null : byModeOf(previous, [...stintsOf(views, agent, previous)])[mode],
    totals: views.get(recallTotals, [agent, revision]) ?? NO_RUNS,
  };
}
