import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { Erasure } from '#libs/api/routes/audit/audit';
import { heldAgents, requestErasure } from '#libs/domain/audit/by-person';
import { erase } from '#libs/domain/audit/decisions';
import { ERASURE_TIMER } from '#libs/domain/audit/erasure-state';
import type { Decision } from '#libs/domain/kernel/decision';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import type { Event } from '#libs/domain/kernel/event';
import { hashLabel } from '#libs/domain/kernel/labels';
import { Refusal } from '#libs/domain/kernel/refusal';
import { straySpans, traceIdsOf } from '#libs/domain/traces/forgotten';
import { spanPiecesOf } from '#libs/domain/traces/state';
import { proposalList } from '#projections/proposals/projection';
import { runList } from '#projections/runs/projection';
import { entriesAt } from '#projections/timeline/entries';
import { command, type CommandContext, type Preparation } from '../../platform/bus/endpoint.js';
import { runOf } from '../../platform/content/holders.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { whenDue } from '../../platform/timers/when-due.js';
import { erasePerson } from './erasing-people.js';
import { CLEARING_MILLISECONDS } from './erasure-commit.js';
import { targetsOf } from './erasure-targets.js';
import { PieceFinder } from './piece-finder.js';

type Input = InputOf<typeof routes.eraseContent>;
type Plan = (context: CommandContext) => Decision<Erasure>;

function heldUpByEarlier(): never {
  throw new Refusal(
    'erasure-unfinished',
    'This request erased nothing, since the store must first finish with an earlier erasure. A backup may be reading the log. Send it again shortly.',
  );
}

/** The command only puts the request on record. The work follows it, in as many commits as it takes. */
function planForPerson({ keys, rely }: Preparation, { views }: PieceFinder, { reason, ...named }: Input): Plan {
  if (
    Object.values<unknown>(named)
      .flat()
      .filter((value) => value !== undefined).length > 1
  )
    throw new Refusal('invalid', 'Send a `user` or a `conversation` with nothing but the `reason`.');
  const label = named.user === undefined ? 'conversation' : 'user';
  const hash = hashLabel(keys, label, named[label]!);
  const held = rely(heldAgents).filter(
    (agent) => views.list(runList, { where: { [label]: hash, agent }, limit: 1 }).length > 0,
  );
  return function* (context) {
    const request = yield* requestErasure(context, { label, hash }, held, reason);
    return { request, position: null, pieces: 0, sharedWith: [], quotedBy: [] };
  };
}

async function planForPieces({ workspace }: Preparation, finder: PieceFinder, input: Input): Promise<Plan> {
  const { views } = finder;
  const targets = await targetsOf(workspace, finder, input);
  await workspace.erasures.clear(CLEARING_MILLISECONDS).catch(heldUpByEarlier);
  const [named, chosen] = [new Set(targets.map(({ seal }) => seal)), new Set(targets.map(({ position }) => position))];
  const holders = await finder.holdersOf(named, await finder.read([...chosen]));
  const runs = [...new Set(holders.flatMap((event) => runOf(event) ?? []))];
  const cases = holders.flatMap((event) => (event.type === 'CaseAdded' ? event.data.case : []));
  const sharedWith = holders.map(({ position }) => position).filter((position) => !chosen.has(position));
  // The reviser puts what it read in its own words, so neither a seal nor a search leads there.
  const quotedBy = runs
    .flatMap((run) => views.list(proposalList, { where: { run }, limit: views.position + 1 }))
    .map(({ record }) => record.id)
    .filter((id) => ![input.proposal].flat().includes(id));
  return function* (context) {
    const { state } = context;
    const around = straySpans(state, new Set(traceIdsOf(state, runs))).map(({ seal }) => seal);
    const seals = [...new Set([...named, ...runs.flatMap((run) => spanPiecesOf(state, run)), ...around])];
    const before = lastErasureIn(state);
    yield* erase(context, { seals, runs, cases, reason: input.reason });
    const position = lastErasureIn(state);
    return { position: position === before ? null : position, pieces: seals.length, sharedWith, quotedBy };
  };
}

@Handlers()
export class ErasureHandler {
  readonly eraseContent = command(routes.eraseContent, {
    permission: 'administer',
    async prepare(preparation, input) {
      const { workspace } = preparation;
      const finder = await PieceFinder.at(workspace, await workspace.writer.head());
      return ((input.user ?? input.conversation) ? planForPerson : planForPieces)(preparation, finder, input);
    },
    decide: (context, _input, plan) => plan(context),
    async settle({ workspace }) {
      await workspace.erasures.clear(CLEARING_MILLISECONDS);
      await workspace.log.sweep?.();
    },
    answer: (_context, _input, erasure) => erasure,
    async amend(system, erasure) {
      if (erasure.request === undefined) return erasure;
      const [request] = await entriesAt(system.workspace.log, [erasure.request]);
      return erasePerson(system, (request as Event<'ErasureRequested'>).data.hash);
    },
  });

  readonly resumeErasures = whenDue({
    kind: ERASURE_TIMER,
    concurrency: 1,
    perform: (system, { id }) => erasePerson(system, id),
  });
}
