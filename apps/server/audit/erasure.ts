import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { erase } from '#libs/domain/audit/decisions';
import { lastErasureIn } from '#libs/domain/audit/state';
import type { Event } from '#libs/domain/events';
import { findProposal } from '#libs/domain/proposals/state';
import { Refusal } from '#libs/domain/refusal';
import { findRun } from '#libs/domain/runs/state';
import type { Seal } from '#libs/domain/sealed';
import { decodeEntry } from '#libs/event-log/format';
import { proposalList, proposalsView } from '#projections/proposals/projection';
import { timeline } from '#projections/timeline/projection';
import { command, type Endpoint, type Surroundings } from '../bus/endpoint.js';
import { clearLastErasure } from '../content/clearing.js';
import { entriesAt } from '../events/read.js';
import { scanLog } from '../events/scan.js';
import { pastTheHead } from '../workspace/views.js';
import type { Workspace } from '../workspace/workspace.js';

type Input = InputOf<typeof routes.eraseContent>;

/** How long an erasure waits for the store. */
const CLEARING_MILLISECONDS = 5000;

function runOf({ data }: Event): string | undefined {
  return 'run' in data && typeof data.run === 'string' ? data.run : undefined;
}

async function chosenPositions(workspace: Workspace, { positions = [], run, proposal }: Input): Promise<Set<number>> {
  if (positions.length === 0 && (run ?? proposal) === undefined)
    throw new Refusal('invalid', 'Say what to erase: `positions`, a `run` or a `proposal`.');
  const head = await workspace.writer.head();
  for (const position of positions) if (position > head) throw pastTheHead('positions', position, head);
  if ((run ?? proposal) === undefined) return new Set(positions);

  const rounds = proposal === undefined ? [] : findProposal(workspace.writer.state, proposal).rounds;
  const runs = [...(run === undefined ? [] : [run]), ...rounds.flatMap((round) => round.runs)];
  const subjects = [...runs.map((id) => `run/${id}`), ...(proposal === undefined ? [] : [`proposal/${proposal}`])];
  const moments = (await workspace.views.at([timeline], head)).reader(timeline);
  const own = subjects.flatMap((subject) => moments.positions({ subject }, { before: head + 1, limit: head + 1 }));
  return new Set([...positions, ...own, ...(run === undefined ? [] : await causesOf(workspace, run))]);
}

/** The delivery that caused a run stands next to its request, under the subject of its trigger. */
async function causesOf({ writer, log }: Workspace, run: string): Promise<number[]> {
  const neighbours = await log.read(findRun(writer.state, run).position - 1, 3);
  const causes = neighbours.map((text) => decodeEntry(text).event).filter((event) => runOf(event) === run);
  return causes.map(({ position }) => position);
}

/** The reviser puts what it read in its own words, so neither a seal nor a search leads there. */
async function proposalsFrom({ writer, views }: Workspace, runs: string[]): Promise<string[]> {
  const head = await writer.head();
  const snapshot = await views.at([proposalsView], head);
  return runs.flatMap((run) =>
    snapshot.list(proposalList, { where: { run }, limit: head + 1 }).map(({ record }) => record.id),
  );
}

function sealsOf(entries: Event[], names: string[] | undefined): Set<Seal> {
  const named = entries.flatMap(({ seals }) => Object.entries(seals as Record<string, Seal>));
  const seals = new Set(named.filter(([name]) => names?.includes(name) ?? true).map(([, seal]) => seal));
  if (seals.size === 0) {
    const what = names ? 'piece with one of those names' : 'content';
    throw new Refusal(
      'invalid',
      `Those events have no ${what}, so there is nothing to erase. A search finds those that do.`,
    );
  }
  if (seals.size > LIMITS.erasedPieces) {
    throw new Refusal(
      'invalid',
      `That is ${seals.size} pieces, past the limit of ${LIMITS.erasedPieces} for one erasure. Erase them by their positions, in parts.`,
    );
  }
  return seals;
}

/** Erasures are rare, so they read the whole log, and no write pays for an index by seal. */
async function eventsNaming({ log, tail }: Workspace, seals: Set<Seal>): Promise<Event[]> {
  const holders: Event[] = [];
  const isWanted = (seal: string): boolean => seals.has(seal);
  for await (const texts of scanLog(log, 0, tail.length)) {
    for (const text of texts) {
      // An entry's keys are sorted, so its own seals follow whatever `data` holds.
      const named = text.slice(text.lastIndexOf('"seals":')).match(/[0-9a-f]{64}/g);
      if (named?.some(isWanted)) holders.push(decodeEntry(text).event);
    }
  }
  return holders;
}

function clear({ workspace, deployment }: Surroundings): Promise<void> {
  return clearLastErasure(workspace, deployment.parts.logger, CLEARING_MILLISECONDS);
}

function heldUpByEarlier(): never {
  throw new Refusal(
    'erasure-unfinished',
    'This request erased nothing, since the store must first finish with an earlier erasure. A backup may be reading the log. Send it again shortly.',
  );
}

export const erasureEndpoint: Endpoint = command(routes.eraseContent, {
  permission: 'administer',
  async prepare(preparation, input) {
    const { workspace } = preparation;
    const chosen = await chosenPositions(workspace, input);
    const seals = sealsOf(await entriesAt(workspace.log, [...chosen]), input.pieces);
    await clear(preparation).catch(heldUpByEarlier);
    const holders = await eventsNaming(workspace, seals);
    const runs = [...new Set(holders.flatMap((holder) => runOf(holder) ?? []))];
    return {
      seals: [...seals],
      runs,
      quotedBy: (await proposalsFrom(workspace, runs)).filter((id) => id !== input.proposal),
      cases: holders.flatMap((holder) => (holder.type === 'CaseAdded' ? holder.data.case : [])),
      sharedWith: holders.map(({ position }) => position).filter((position) => !chosen.has(position)),
    };
  },
  *decide(context, { reason }, { sharedWith, quotedBy, ...doomed }) {
    const before = lastErasureIn(context.state);
    yield* erase(context, { ...doomed, reason });
    const position = lastErasureIn(context.state);
    return { position: position === before ? null : position, pieces: doomed.seals.length, sharedWith, quotedBy };
  },
  settle: clear,
  answer: (_context, _input, erasure) => erasure,
});
