import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { Change, Period, Postmortem } from '#libs/api/routes/audit/postmortem';
import type * as api from '#libs/api/routes/releases/rollouts';
import { pacer } from '#libs/clock/pacing';
import { LIMITS } from '#libs/configuration/limits';
import { agents, findAgent } from '#libs/domain/agents/state';
import type { Event, EventType } from '#libs/domain/kernel/event';
import { Refusal } from '#libs/domain/kernel/refusal';
import { recorded } from '#libs/domain/kernel/state';
import { findRollout } from '#libs/domain/releases/rollout-state';
import { accessView } from '#projections/access/projection';
import { measurePeriod, sidesInOneMode, type Span } from '#projections/evaluations/period';
import { evaluationsView } from '#projections/evaluations/projection';
import { ratesIn } from '#projections/evaluations/rates';
import { stints } from '#projections/evaluations/stints';
import { presentRollout } from '#projections/releases/present-rollout';
import { revisionsView } from '#projections/revisions/projection';
import { runsView } from '#projections/runs/projection';
import { CHANGE_TYPES } from '#projections/timeline/changes';
import { entriesAt, entriesMatching, entriesUpTo } from '#projections/timeline/entries';
import { withinReach } from '#projections/timeline/present';
import { timeline } from '#projections/timeline/projection';
import { positionsWithin } from '#projections/timeline/window';
import { presentCall } from '#projections/tools/present';
import { callList, toolsView } from '#projections/tools/projection';
import { trialsView } from '#projections/trials/projection';
import { query, type QueryContext, type QueryDefinition } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { html, htmlPage } from './html.js';
import { episodeIn, episodeOf, presentEntrance, presentIncident, windowAround } from './incident.js';
import { markdown } from './markdown.js';
import type { Markup } from './markup.js';
import { otherChangesIn } from './other-changes.js';
import { documentOf } from './postmortem-document.js';
import { withPeople } from './postmortem-people.js';
import { summaryOf } from './postmortem-summary.js';

type Rollout = Event<'RolloutStarted'>;
type Switch = Event<'RevisionActivated' | 'RevisionRolledBack'>;
/** Its last period lasts to `knownUntil`, since a window may end in the future. */
type Window = Omit<Span, 'revision'> & { knownUntil: string };
type Input = InputOf<typeof routes.getPostmortem>;

const SWITCH_TYPES: EventType[] = ['RevisionActivated', 'RevisionRolledBack'];

const reads: Omit<QueryDefinition, 'answer'> = {
  permission: 'readLog',
  views: [timeline, revisionsView, runsView, toolsView, evaluationsView, trialsView, accessView],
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

async function changesIn(context: QueryContext, window: Window, type: EventType[], noun: string): Promise<Event[]> {
  const { agent, after, before } = window;
  const changes = await entriesMatching(
    context,
    { agent, type },
    { after, before, limit: LIMITS.postmortemChanges + 1 },
  );
  if (changes.length <= LIMITS.postmortemChanges) return changes;
  throw new Refusal(
    'invalid',
    `The window holds more than the limit of ${LIMITS.postmortemChanges} ${noun}. Narrow it with since and until.`,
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

/** Those that ran at some time in the window, each with the span of its candidate. */
async function rolloutsIn(context: QueryContext, window: Window): Promise<{ start: Rollout; span: Span }[]> {
  const { agent, after, before } = window;
  const filter = { agent, type: 'RolloutStarted' };
  const earlier = await entriesMatching(context, filter, { before: after + 1, descending: true, limit: 1 });
  const starts = [...earlier, ...(await changesIn(context, window, ['RolloutStarted'], 'rollouts'))] as Rollout[];
  return starts.flatMap((start) => {
    const { position, time, data } = start;
    const { end } = recorded(context.views, stints, [agent, data.revision, position]);
    if (end && end.position <= after) return [];
    const began = position > after ? { after: position, since: time } : { after, since: window.since };
    const ended =
      end && end.position < before ? { before: end.position, until: end.time } : { before, until: window.knownUntil };
    return { start, span: { agent, revision: data.revision, ...began, ...ended } };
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

async function changesAndPeriods(
  context: QueryContext,
  window: Window,
): Promise<Pick<Postmortem, 'periods' | 'changes' | 'rollouts'>> {
  const { views, caller } = context;
  const switches = (await changesIn(context, window, SWITCH_TYPES, 'activations and rollbacks')) as Switch[];
  const [active, candidates] = [await spansOf(context, window, switches), await rolloutsIn(context, window)];
  const spans = [...active, ...candidates.map(({ span }) => span)];
  const diffs = switches.length + candidates.length;
  const pace = pacer();
  const periods: Period[] = [];
  for (const span of active) {
    await pace();
    periods.push(await measurePeriod(context, span, spans));
  }
  // One at a time, so that only two configurations are in hand at once.
  const changes: Change[] = [];
  for (const [index, change] of switches.entries()) {
    await pace();
    const own = index + periods.length - switches.length;
    changes.push({
      ...(await presentEntrance(context, change, diffs)),
      ...sidesInOneMode({ before: periods[own - 1] ?? null, after: periods[own]! }, change.data.mode),
    } as Change);
  }
  const rollouts: Postmortem['rollouts'] = [];
  for (const { start, span } of candidates) {
    await pace();
    const { status, verdict } = presentRollout(
      views,
      findRollout(views, window.agent, span.revision),
      caller,
    ) as api.Rollout;
    const candidate = await measurePeriod(context, span, spans);
    rollouts.push({ ...(await presentEntrance(context, start, diffs)), status, verdict, candidate });
  }
  return { periods, changes, rollouts };
}

async function postmortem(context: QueryContext, input: Input): Promise<Postmortem> {
  const asked = input.revision === undefined ? undefined : episodeOf(context.views, input.agent, input.revision);
  const window = await windowOf(context, { ...input, ...(asked && (await windowAround(context, asked, input))) });
  const { agent, since, until, after, before } = window;
  const measured = await changesAndPeriods(context, window);
  const episode = asked ?? episodeIn(context.views, window, measured);
  const found = {
    incident: episode ? await presentIncident(context, episode) : null,
    otherChanges: await otherChangesIn(context, window),
    ...measured,
  };
  const latestFirst = { after, before, descending: true, limit: LIMITS.pageItems + 1 };
  const events = await entriesUpTo(LIMITS.postmortemTimelineBytes, context, { agent, type: CHANGE_TYPES }, latestFirst);
  const writes = context.views.list(callList, { where: { agent, realWrite: 1 }, ...latestFirst });
  const report = await context.workspace.content.open<Postmortem>({
    agent,
    since,
    until,
    summary: [],
    ...found,
    rates: await ratesIn(context.views, { agent, since, until: window.knownUntil }),
    timeline: events.entries
      .slice(0, LIMITS.pageItems)
      .reverse()
      .map((entry) => withinReach(entry, context.caller))
      .map(({ position, time, actor, type, data }) => ({ position, time, actor, type, data })),
    timelineCut: !events.isWhole,
    writes: writes
      .slice(0, LIMITS.pageItems)
      .reverse()
      .map(({ record }) => {
        const { arguments: sent, reply, ...write } = presentCall(record);
        return write;
      }),
    writesCut: writes.length > LIMITS.pageItems,
    triggersDisabled: await triggersDisabledIn(context, window),
  });
  return { ...report, summary: summaryOf(await withPeople(context, report)) };
}

async function blocksOf(context: QueryContext, input: Input, markup: Markup): Promise<string[]> {
  return documentOf(await withPeople(context, await postmortem(context, input)), markup);
}

@Handlers()
export class PostmortemHandlers {
  readonly getPostmortem = query(routes.getPostmortem, { ...reads, answer: postmortem });

  readonly getPostmortemMarkdown = query(routes.getPostmortemMarkdown, {
    ...reads,
    answer: async (context, input) => `${(await blocksOf(context, input, markdown)).join('\n\n')}\n`,
  });

  readonly getPostmortemHtml = query(routes.getPostmortemHtml, {
    ...reads,
    answer: async (context, input) => htmlPage(`Post-mortem: ${input.agent}`, await blocksOf(context, input, html)),
  });
}
