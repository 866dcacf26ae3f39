import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { Change, Period, Postmortem } from '#libs/api/routes/audit/postmortem';
import type { Person } from '#libs/api/routes/people';
import { pacer } from '#libs/clock/pacing';
import { LIMITS } from '#libs/configuration/limits';
import type { Note } from '#libs/configuration/note';
import { agents, findAgent } from '#libs/domain/agents/state';
import type { Event } from '#libs/domain/kernel/event';
import { Refusal } from '#libs/domain/kernel/refusal';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { differenceAmong } from '#libs/domain/revisions/difference';
import { findRevision } from '#libs/domain/revisions/state';
import { peopleAmong } from '#projections/access/people';
import { accessView } from '#projections/access/projection';
import { measurePeriod, sidesInOneMode, type Span } from '#projections/evaluations/period';
import { evaluationsView } from '#projections/evaluations/projection';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { CHANGE_TYPES } from '#projections/timeline/changes';
import { entriesAt, entriesMatching, entriesUpTo } from '#projections/timeline/entries';
import { withinReach } from '#projections/timeline/present';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { presentCall } from '#projections/tools/present';
import { callList, toolsView } from '#projections/tools/projection';
import { query, type QueryContext, type QueryDefinition } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { postmortemMarkdown } from './postmortem-markdown.js';

type Switch = Event<'RevisionActivated' | 'RevisionRolledBack'>;
/** Its last period lasts to `knownUntil`, since a window may end in the future. */
type Window = Omit<Span, 'revision'> & { knownUntil: string };
type Input = InputOf<typeof routes.getPostmortem>;

const reads: Omit<QueryDefinition, 'answer'> = {
  permission: 'readLog',
  views: [timeline, revisionsView, runsView, toolsView, evaluationsView, accessView],
};

async function windowOf({ views, workspace }: QueryContext, { agent, since, until, asOf }: Input): Promise<Window> {
  const { createdAt } = findAgent(views, agent);
  if (since && until && since > until)
    throw new Refusal('invalid', `The window ends at ${until}, before it begins at ${since}. Swap them.`);
  const [latest] = await entriesAt(workspace.log, [views.position]);
  const end = until ?? [since ?? createdAt, latest?.time ?? createdAt].sort()[1]!;
  const start = since ?? [createdAt, end].sort()[0]!;
  const now = asOf === undefined ? new Date(workspace.clock.now()).toISOString() : start;
  const knownUntil = [end, [start, latest?.time ?? start, now].sort()[2]!].sort()[0]!;
  return { agent, since: start, until: end, knownUntil, ...positionsWithin(views, { since, until }) };
}

async function switchesIn(context: QueryContext, { agent, after, before }: Window): Promise<Switch[]> {
  const filter = { agent, type: ['RevisionActivated', 'RevisionRolledBack'] };
  const switches = await entriesMatching(context, filter, { after, before, limit: LIMITS.postmortemChanges + 1 });
  if (switches.length <= LIMITS.postmortemChanges) return switches as Switch[];
  throw new Refusal(
    'invalid',
    `The window holds more than the limit of ${LIMITS.postmortemChanges} activations and rollbacks. Narrow it with since and until.`,
  );
}

/** One for the revision that was active when the window began, if there was one, and one for each switch. */
async function spansOf({ workspace }: QueryContext, window: Window, switches: Switch[]): Promise<Span[]> {
  const atStart = (await workspace.views.at([revisionsView], window.after)).get(agents, [window.agent]);
  const starts = [
    ...(atStart?.activeRevision
      ? [{ revision: atStart.activeRevision, after: window.after, since: window.since }]
      : []),
    ...switches.map(({ data, position, time }) => ({ revision: data.revision, after: position, since: time })),
  ];
  return starts.map((start, index) => ({
    ...start,
    agent: window.agent,
    before: starts[index + 1]?.after ?? window.before,
    until: starts[index + 1]?.since ?? window.knownUntil,
  }));
}

async function presentChange(
  { workspace }: QueryContext,
  { type, position, time, actor, data: { agent, revision, previous, mode }, seals }: Switch,
  sides: { before: Period | null; after: Period },
  changeCount: number,
): Promise<Change> {
  // As of the change, so that an approval that came later is not taken for its own.
  const then = await workspace.views.at([revisionsView], position);
  const target = findRevision(then, agent, revision);
  return workspace.content.open<Change>({
    position,
    time,
    actor,
    kind: type === 'RevisionActivated' ? 'activation' : 'rollback',
    revision,
    previous,
    name: sealed(target.note, ({ name }: Note) => name),
    reason: sealed(seals.note, ({ description, reason }: Partial<Note> & { reason?: string }) => reason ?? description),
    savedBy: target.savedBy,
    approvedBy: target.approval?.by ?? null,
    ...(previous === null
      ? { diff: null, capabilityChanges: null }
      : differenceAmong(changeCount, findRevision(then, agent, previous), target)),
    ...sidesInOneMode(sides, mode),
  });
}

async function triggersDisabledIn(
  context: QueryContext,
  { agent, after, before }: Window,
): Promise<Postmortem['triggersDisabled']> {
  const slice = { after, before, descending: true, limit: LIMITS.pageItems };
  const events = (await entriesMatching(
    context,
    { agent, type: 'TriggerDisabled' },
    slice,
  )) as Event<'TriggerDisabled'>[];
  return events
    .reverse()
    .map(({ position, time, actor, data: { trigger, reason, queue = null, revision = null } }) => ({
      position,
      time,
      actor,
      trigger,
      reason,
      queue,
      revision,
    }));
}

async function postmortem(context: QueryContext, input: Input): Promise<Sealable<Postmortem>> {
  const window = await windowOf(context, input);
  const { agent, since, until, after, before } = window;
  const switches = await switchesIn(context, window);
  const pace = pacer();
  const periods: Period[] = [];
  const spans = await spansOf(context, window, switches);
  for (const span of spans) {
    await pace();
    periods.push(await measurePeriod(context, span, spans));
  }
  // One at a time, so that only two configurations are in hand at once.
  const changes: Change[] = [];
  for (const [index, change] of switches.entries()) {
    await pace();
    const own = index + periods.length - switches.length;
    changes.push(
      await presentChange(context, change, { before: periods[own - 1] ?? null, after: periods[own]! }, switches.length),
    );
  }
  const latestFirst = { after, before, descending: true, limit: LIMITS.pageItems + 1 };
  const events = await entriesUpTo(LIMITS.postmortemTimelineBytes, context, { agent, type: CHANGE_TYPES }, latestFirst);
  const writes = context.views.list(callList, { where: { agent, realWrite: 1 }, ...latestFirst });
  return {
    agent,
    since,
    until,
    timeline: events.entries
      .slice(0, LIMITS.pageItems)
      .reverse()
      .map((entry) => withinReach(entry, context.caller))
      .map(({ position, time, actor, type, data }) => ({ position, time, actor, type, data })),
    timelineCut: !events.isWhole,
    periods,
    changes,
    writes: writes
      .slice(0, LIMITS.pageItems)
      .reverse()
      .map(({ record }) => {
        const { arguments: sent, reply, ...write } = presentCall(record);
        return write;
      }),
    writesCut: writes.length > LIMITS.pageItems,
    triggersDisabled: await triggersDisabledIn(context, window),
  };
}

@Handlers()
export class PostmortemHandlers {
  readonly getPostmortem = query(routes.getPostmortem, { ...reads, answer: postmortem });

  readonly getPostmortemMarkdown = query(routes.getPostmortemMarkdown, {
    ...reads,
    async answer(context, input) {
      const { content } = context.workspace;
      const report = await content.open<Postmortem>(await postmortem(context, input));
      const actors = [...report.changes, ...report.triggersDisabled, ...report.timeline].map(({ actor }) => actor);
      const authors = report.changes.flatMap(({ savedBy, approvedBy }) => [...savedBy, approvedBy ?? []].flat());
      const people = await content.open<Person[]>(peopleAmong(context.views, [...actors, ...authors]));
      return postmortemMarkdown(report, people);
    },
  });
}
