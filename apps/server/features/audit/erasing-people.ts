import type { Erasure } from '#libs/api/routes/audit/audit';
import { type Batch, eraseUnused, type Kept } from '#libs/domain/audit/clearing';
import type { User } from '#libs/domain/audit/users';
import type { Event } from '#libs/domain/kernel/event';
import { sealed } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import type { Proposal } from '#libs/domain/proposals/state';
import { covers, erasedRuns, type ErasureRequest, erasureRequests } from '#libs/domain/runs/forgotten';
import type { Run } from '#libs/domain/runs/state';
import { straySpans, traceIdsOf } from '#libs/domain/traces/forgotten';
import { traces } from '#libs/domain/traces/state';
import type { Listed } from '#libs/projection-runner/snapshot';
import { OneAtATime } from '#libs/writer/one-at-a-time';
import { proposalList } from '#projections/proposals/projection';
import { runList } from '#projections/runs/projection';
import { madeFrom } from '#projections/trials/made-from';
import type { SystemContext } from '../../platform/bus/endpoint.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { commitErasure, RUNS_AT_ONCE } from './erasure-commit.js';
import { PieceFinder, sealsIn } from './piece-finder.js';

/** Some runs and all that was made of them. `positions` are of the events that belong to no run. */
interface Family {
  runs: string[];
  positions: number[];
  proposals: Proposal[];
}

/** The second runs that the traces of these have made, but for those that name another user. */
function twinsOf({ writer: { state } }: Workspace, { views }: PieceFinder, some: Run[]): string[] {
  return some.flatMap(({ id, labels }) => {
    const { traceId, user } = labels?.hashes ?? {};
    if (traceId === undefined || state.get(traces, [id])) return [];
    const isTheirs = (other: Run): boolean => [undefined, user].includes(other.labels?.hashes?.user);
    const sharing = views.list(runList, { where: { traceId }, limit: RUNS_AT_ONCE });
    return sharing.flatMap(({ record }) => (state.get(traces, [record.id]) && isTheirs(record) ? record.id : []));
  });
}

async function familyOf(finder: PieceFinder, first: string[]): Promise<Family> {
  const { views } = finder;
  const found = new Set(first);
  const [positions, proposals]: [number[][], Proposal[]] = [[], []];
  for (let latest = [...found]; latest.length > 0;) {
    const tried = madeFrom(views, latest);
    const begun = latest.flatMap((run) => views.list(proposalList, { where: { run }, limit: views.position + 1 }));
    const linked = await finder.read(latest.flatMap((run) => finder.linkedTo(run)));
    proposals.push(...begun.map(({ record }) => record));
    positions.push(tried.positions, ...begun.map(({ record }) => finder.under(`proposal/${record.id}`)));
    latest = [
      ...tried.runs,
      ...begun.flatMap(({ record }) => record.rounds.flatMap((round) => round.runs)),
      ...linked.flatMap((event) => (event.type === 'RunRequested' ? event.data.run : [])),
    ].filter((run) => !found.has(run) && found.add(run));
  }
  return { runs: [...found], positions: positions.flat(), proposals };
}

/** Their runs a batch at a time, and last the cases, schedules and webhooks that carry their id. */
async function* familiesOf(workspace: Workspace, finder: PieceFinder, request: ErasureRequest): AsyncGenerator<Family> {
  const where = { [request.label]: request.hash };
  for (let after: number | undefined = 0; after !== undefined;) {
    const page: Listed<Run>[] = finder.views.list(runList, { where, after, limit: RUNS_AT_ONCE });
    const theirs = page.map(({ record }) => record).filter((record) => covers(request, record));
    yield await familyOf(finder, [...theirs.map(({ id }) => id), ...twinsOf(workspace, finder, theirs)]);
    after = page[RUNS_AT_ONCE - 1]?.position;
  }
  const labelled = finder.linkedTo(request.hash).filter((position) => position < request.position);
  for (let next = 0; next < labelled.length; next += RUNS_AT_ONCE)
    yield { runs: [], positions: labelled.slice(next, next + RUNS_AT_ONCE), proposals: [] };
}

/** A webhook's secret is no part of its labels. */
function personalIn(event: Event): string[] {
  return sealsIn(event).filter((seal) => event.type !== 'TriggerCreated' || seal !== event.seals.credential);
}

async function pass(system: SystemContext, hash: string): Promise<Erasure> {
  const { workspace, run } = system;
  const { writer, content } = workspace;
  const through = await writer.head();
  const finder = await PieceFinder.at(workspace, through);
  const request = recorded(writer.state, erasureRequests, [hash]);
  const note = await content.openWhole<{ reason: string } | null>(sealed<{ reason: string }>(request.note));
  const reason = note?.reason ?? `Asked for at position ${request.position}.`;
  const [inUse, revisions] = [new Map<string, User>(), new Set<string>()];
  const [own, shared] = [new Set<number>(), new Set<number>()];
  const traceIds = new Set<string>();
  const commit = async (batch: Pick<Batch, 'runs' | 'pieces'>): Promise<Kept> => {
    const kept = await commitErasure(system, (context) => eraseUnused(context, { ...batch, reason, hash }));
    for (const user of [...kept.values()].flat()) inUse.set(user.id, user);
    return kept;
  };

  for await (const family of familiesOf(workspace, finder, request)) {
    for (const { agent, staged } of family.proposals)
      if (staged)
        revisions.add(`Revision ${staged.revision} of "${agent}", which a proposal made from one of the runs`);
    for (const id of traceIdsOf(writer.state, family.runs)) traceIds.add(id);
    const left = family.runs.filter((id) => writer.state.get(erasedRuns, [id]) !== 'person');
    const [ofRuns, others] = [await finder.eventsOf(left), await finder.read(family.positions)];
    const pieces = finder.piecesByRun(left, ofRuns);
    const doomed = await finder.doom(pieces, others.flatMap(personalIn), [...ofRuns, ...others]);
    if (doomed.length + left.length === 0) continue;
    const kept = await commit({ runs: pieces, pieces: doomed });
    for (const { position } of [...ofRuns, ...others]) own.add(position);
    for (const { seal, holders } of doomed)
      if (!kept.has(seal)) for (const { position } of holders) shared.add(position);
  }

  // Last, since from now on their traces take no more text.
  const strays = straySpans(writer.state, traceIds, request).map(({ seal, agent }) => ({
    seal,
    agents: [agent],
    runs: [],
    cases: [],
    calls: [],
  }));
  for (let next = 0; next < strays.length; next += RUNS_AT_ONCE)
    await commit({ runs: new Map(), pieces: strays.slice(next, next + RUNS_AT_ONCE) });

  await run('@erasure', function* () {
    yield { type: 'ErasureFinished', data: { hash, through } };
  });
  return {
    request: request.position,
    ...recorded(writer.state, erasureRequests, [hash]).done,
    sharedWith: [...shared].filter((position) => !own.has(position)),
    quotedBy: [],
    inUse: [...inUse.values()],
    outOfReach: [...revisions, ...BEYOND_THE_LOG],
  };
}

const BEYOND_THE_LOG = [
  'Earlier backups and exports, and files of examples that were made from the runs',
  'What workers, models, connectors and the recipients of alerts were sent',
  'Content that mentions the person and does not carry this id, which a search finds',
];

const turns = new WeakMap<Workspace, OneAtATime>();

/** Does what is left of a request to erase a user or a conversation. It is safe to run twice, and on two nodes. */
export function erasePerson(system: SystemContext, hash: string): Promise<Erasure> {
  const { workspace } = system;
  if (!turns.has(workspace)) turns.set(workspace, new OneAtATime());
  return turns.get(workspace)!.run(() => pass(system, hash));
}
