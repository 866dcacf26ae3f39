import { routes } from '#libs/api/routes';
import { erase } from '#libs/domain/audit/decisions';
import { lastErasureIn } from '#libs/domain/kernel/erased';
import { Refusal } from '#libs/domain/kernel/refusal';
import { spanPiecesOf } from '#libs/domain/traces/state';
import { proposalList, proposalsView } from '#projections/proposals/projection';
import { command } from '../../platform/bus/endpoint.js';
import { holdersOf } from '../../platform/content/holders.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { targetsOf } from './erasure-targets.js';

/** How long an erasure waits for the store. */
const CLEARING_MILLISECONDS = 5000;

/** The reviser puts what it read in its own words, so neither a seal nor a search leads there. */
async function proposalsFrom({ writer, views }: Workspace, runs: string[]): Promise<string[]> {
  const head = await writer.head();
  const snapshot = await views.at([proposalsView], head);
  return runs.flatMap((run) =>
    snapshot.list(proposalList, { where: { run }, limit: head + 1 }).map(({ record }) => record.id),
  );
}

function heldUpByEarlier(): never {
  throw new Refusal(
    'erasure-unfinished',
    'This request erased nothing, since the store must first finish with an earlier erasure. A backup may be reading the log. Send it again shortly.',
  );
}

@Handlers()
export class ErasureHandler {
  readonly eraseContent = command(routes.eraseContent, {
    permission: 'administer',
    async prepare(preparation, input) {
      const { workspace } = preparation;
      const targets = await targetsOf(workspace, input);
      await workspace.erasures.clear(CLEARING_MILLISECONDS).catch(heldUpByEarlier);
      const { positions, ...holders } = await holdersOf(workspace.tail, new Set(targets.map(({ seal }) => seal)));
      const chosen = new Set(targets.map(({ position }) => position));
      const erasedToo = [input.proposal].flat();
      return {
        ...holders,
        seals: [
          ...new Set([...holders.seals, ...holders.runs.flatMap((run) => spanPiecesOf(workspace.writer.state, run))]),
        ],
        quotedBy: (await proposalsFrom(workspace, holders.runs)).filter((id) => !erasedToo.includes(id)),
        sharedWith: positions.filter((position) => !chosen.has(position)),
      };
    },
    *decide(context, { reason }, { sharedWith, quotedBy, ...doomed }) {
      const before = lastErasureIn(context.state);
      yield* erase(context, { ...doomed, reason });
      const position = lastErasureIn(context.state);
      return { position: position === before ? null : position, pieces: doomed.seals.length, sharedWith, quotedBy };
    },
    async settle({ workspace }) {
      await workspace.erasures.clear(CLEARING_MILLISECONDS);
      await workspace.log.sweep?.();
    },
    answer: (_context, _input, erasure) => erasure,
  });
}
