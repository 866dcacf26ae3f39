import { setImmediate as nextTurn } from 'node:timers/promises';
import type { InputOf } from '#libs/api/route';
import type { routes } from '#libs/api/routes';
import { sealsInUse } from '#libs/domain/audit/uses';
import type { Event } from '#libs/domain/kernel/event';
import { Refusal } from '#libs/domain/kernel/refusal';
import type { Seal } from '#libs/domain/kernel/sealed';
import { findProposal } from '#libs/domain/proposals/state';
import { findRun } from '#libs/domain/runs/state';
import { decodeEntry } from '#libs/event-log/format';
import { scanLog } from '#libs/event-log/scan';
import { entriesAt } from '#projections/timeline/entries';
import { madeFrom } from '#projections/trials/made-from';
import { pastTheHead } from '../../platform/workspaces/views.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import type { PieceFinder } from './piece-finder.js';
import { type Pieces, searchPieces } from './search.js';
import { TextFinder } from './text-finder.js';

type Input = InputOf<typeof routes.eraseContent>;

/** A piece, as one event names it. */
export interface Target {
  position: number;
  name: string;
  seal: Seal;
}

const ENTRIES_AT_ONCE = 500;

/** The pieces that a request to erase means. */
export async function targetsOf(workspace: Workspace, finder: PieceFinder, input: Input): Promise<Target[]> {
  const { found = [], text, pieces, reason } = input;
  const head = finder.views.position;
  const positions = await chosenPositions(workspace, finder, input);
  if (positions.length === 0 && found.length === 0 && text === undefined)
    throw new Refusal(
      'invalid',
      'Say what to erase: a `user`, a `conversation`, a `text`, what was `found`, `positions`, a `run` or a `proposal`.',
    );
  const targets = [
    ...(await piecesAt(workspace, positions, head)),
    ...(await piecesFound(workspace, found, head)),
    ...(text === undefined ? [] : await piecesHolding(workspace, new TextFinder(text), reason, head)),
  ].filter(({ name }) => pieces?.includes(name) ?? true);
  if (targets.length > 0 || text !== undefined) return targets;
  const what = pieces ? 'piece with one of those names' : 'content';
  throw new Refusal(
    'invalid',
    `Those events have no ${what}, so there is nothing to erase. A search finds those that do.`,
  );
}

async function chosenPositions({ writer }: Workspace, finder: PieceFinder, input: Input): Promise<number[]> {
  const [runs, proposals] = [[input.run ?? []].flat(), [input.proposal ?? []].flat()];
  const tried = madeFrom(
    finder.views,
    runs.map((run) => findRun(writer.state, run).id),
  );
  const rounds = proposals.flatMap((proposal) => findProposal(writer.state, proposal).rounds);
  const own = await finder.eventsOf([...runs, ...tried.runs, ...rounds.flatMap((round) => round.runs)]);
  return [
    ...(input.positions ?? []),
    ...own.map(({ position }) => position),
    ...proposals.flatMap((id) => finder.under(`proposal/${id}`)),
    ...tried.positions,
  ];
}

function piecesOf({ position, seals }: Event): Target[] {
  return Object.entries(seals as Record<string, Seal>).map(([name, seal]) => ({ position, name, seal }));
}

async function piecesAt({ log }: Workspace, asked: number[], head: number): Promise<Target[]> {
  const positions = [...new Set(asked)];
  for (const position of positions) if (position > head) throw pastTheHead('positions', position, head);
  const targets: Target[] = [];
  for (let next = 0; next < positions.length; next += ENTRIES_AT_ONCE, await nextTurn())
    targets.push(...(await entriesAt(log, positions.slice(next, next + ENTRIES_AT_ONCE))).flatMap(piecesOf));
  return targets;
}

async function piecesFound(workspace: Workspace, found: NonNullable<Input['found']>, head: number): Promise<Target[]> {
  const positions = found.map(({ position }) => position);
  const all = new Map((await piecesAt(workspace, positions, head)).map((one) => [`${one.position}:${one.name}`, one]));
  return found.flatMap(({ position, pieces }) =>
    pieces.map((name) => {
      const target = all.get(`${position}:${name}`);
      if (target) return target;
      throw new Refusal('invalid', `The event at ${position} has no piece "${name}". Search this workspace again.`);
    }),
  );
}

async function piecesHolding(
  { log, content, writer }: Workspace,
  finder: TextFinder,
  reason: string,
  head: number,
): Promise<Target[]> {
  if (finder.isInText(reason)) throw new Refusal('invalid', 'reason: it goes on record, so it must not hold the text.');
  // A refusal for hidden source that is in use would tell what it says, guess by guess, and leave no record.
  const unasked = content.hidesSource ? sealsInUse(writer.state) : new Set();
  const targets: Target[] = [];
  for await (const texts of scanLog(log, 0, head + 1)) {
    const entries = texts.map((text) => decodeEntry(text).event);
    const shown = await searchPieces(finder, entries, (sealed) => content.open<Pieces[]>(sealed));
    const whole = content.hidesSource
      ? await searchPieces(finder, entries, (sealed) => content.openWhole<Pieces[]>(sealed))
      : [];
    entries.forEach((entry, index) => {
      const holds = ({ name, seal }: Target): boolean | undefined =>
        shown[index]?.includes(name) || (whole[index]?.includes(name) && !unasked.has(seal));
      targets.push(...piecesOf(entry).filter(holds));
    });
  }
  return targets;
}
