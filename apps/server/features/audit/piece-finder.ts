import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Doomed } from '#libs/domain/audit/clearing';
import { sealsInUse } from '#libs/domain/audit/uses';
import { isErased } from '#libs/domain/kernel/erased';
import type { Event } from '#libs/domain/kernel/event';
import type { Seal } from '#libs/domain/kernel/sealed';
import { spanPiecesOf } from '#libs/domain/traces/state';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { pieceLinks } from '#projections/piece-links/projection';
import { proposalsView } from '#projections/proposals/projection';
import { runsView } from '#projections/runs/projection';
import { entriesAt } from '#projections/timeline/entries';
import { agentOf, timeline } from '#projections/timeline/projection';
import { trialsView } from '#projections/trials/projection';
import { runOf } from '../../platform/content/holders.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

const ENTRIES_AT_ONCE = 500;

export function sealsIn({ seals }: Event): Seal[] {
  return Object.values<Seal | undefined>(seals).filter((seal) => seal !== undefined);
}

/** The subjects whose pieces an event may have taken over. */
function lendersTo(event: Event): string[] {
  const run = event.type === 'RunRequested' ? event.data.replayOf : undefined;
  const own = event.type === 'ToolCalled' || event.type === 'TrialExampleAdded' ? event.data.run : undefined;
  const id = event.type === 'RunRequested' ? event.data.case : undefined;
  return [run && `run/${run}`, own && `run/${own}`, id && `case/${id}`].filter((subject) => subject !== undefined);
}

/** Finds pieces and the events that name them, by the views' indexes and as of one position. */
export class PieceFinder {
  private constructor(
    private readonly workspace: Workspace,
    readonly views: Snapshot,
  ) {}

  static async at(workspace: Workspace, head: number): Promise<PieceFinder> {
    const views = await workspace.views.at([timeline, pieceLinks, runsView, trialsView, proposalsView], head);
    return new PieceFinder(workspace, views);
  }

  under(subject: string): number[] {
    const before = this.views.position + 1;
    return this.views.reader(timeline).positions({ subject }, { before, limit: before });
  }

  linkedTo(key: string): number[] {
    return this.views.reader(pieceLinks).positions(key, this.views.position);
  }

  async read(asked: number[]): Promise<Event[]> {
    const positions = [...new Set(asked)].sort((one, other) => one - other);
    const events: Event[] = [];
    for (let next = 0; next < positions.length; next += ENTRIES_AT_ONCE, await nextTurn())
      events.push(...(await entriesAt(this.workspace.log, positions.slice(next, next + ENTRIES_AT_ONCE))));
    return events;
  }

  /** The runs' own events, and the deliveries that caused them. */
  async eventsOf(runs: string[]): Promise<Event[]> {
    const events = await this.read(runs.flatMap((run) => [...this.under(`run/${run}`), ...this.linkedTo(run)]));
    const wanted = new Set<string | undefined>(runs);
    return events.filter((event) => wanted.has(runOf(event)));
  }

  /** Each run's pieces among these events, and its spans. */
  piecesByRun(runs: string[], events: Event[]): Map<string, Seal[]> {
    const pieces = new Map(runs.map((run) => [run, [...spanPiecesOf(this.workspace.writer.state, run)]]));
    for (const event of events) pieces.get(runOf(event) ?? '')?.push(...sealsIn(event));
    return pieces;
  }

  /** Every event that names one of the seals, given one for each. A batch of spans shares nothing, and need not be given. */
  async holdersOf(wanted: Set<Seal>, known: Event[]): Promise<Event[]> {
    const namesOne = (event: Event): boolean => sealsIn(event).some((seal) => wanted.has(seal));
    const [seen, subjects] = [new Set(known.map(({ position }) => position)), new Set<string>()];
    const readNew = (positions: number[]): Promise<Event[]> =>
      this.read(positions.filter((position) => !seen.has(position) && seen.add(position)));
    const rounds: Event[][] = [];
    let found = [...known, ...(await readNew([...wanted].flatMap((seal) => this.linkedTo(seal))))];
    while (found.length > 0) {
      rounds.push(found.filter(namesOne));
      // A replay's call is served from the run that it replays, which only the replay's request tells.
      const leads = found.filter((event) => namesOne(event) || subjects.has(event.subject));
      const lenders = new Set(leads.flatMap(lendersTo).filter((subject) => !subjects.has(subject)));
      for (const subject of lenders) subjects.add(subject);
      const requests = known.filter((event) => event.type === 'RunRequested' && lenders.has(event.subject));
      found = [...(await readNew([...lenders].flatMap((subject) => this.under(subject)))), ...requests];
    }
    return [...new Set(rounds.flat())].sort((one, other) => one.position - other.position);
  }

  /** Those of the pieces that are left, with the events that name each. */
  async doom(pieces: Map<string, Seal[]>, others: Seal[], known: Event[]): Promise<(Doomed & { holders: Event[] })[]> {
    const { state } = this.workspace.writer;
    const left = new Set([...[...pieces.values()].flat(), ...others].filter((seal) => !isErased(state, seal)));
    const holders = new Map([...left].map((seal): [Seal, Event[]] => [seal, []]));
    // All of a schedule's runs name its input, and need not be read to learn that it stays.
    const inUse = sealsInUse(state);
    const unused = new Set([...left].filter((seal) => !inUse.has(seal)));
    for (const event of new Set([...known, ...(await this.holdersOf(unused, known))]))
      for (const seal of sealsIn(event)) holders.get(seal)?.push(event);
    const agents = new Map(known.map((event) => [runOf(event), agentOf(event)]));
    const spanAgents = new Map([...pieces].flatMap(([run, seals]) => seals.map((seal) => [seal, agents.get(run)])));
    return [...holders].map(([seal, events]) => ({
      seal,
      holders: events,
      // An example only tells which run it was made from.
      runs: events.flatMap((event) => (event.subject.startsWith('run/') && runOf(event)) || []),
      cases: events.flatMap((event) => (event.type === 'CaseAdded' ? event.data.case : [])),
      calls: events.flatMap((event) => (event.type === 'ToolCalled' ? event.data.call : [])),
      agents: [...new Set([spanAgents.get(seal), ...events.map(agentOf)])].flatMap((agent) => agent ?? []),
    }));
  }
}
