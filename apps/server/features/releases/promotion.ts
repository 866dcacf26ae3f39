import { Inject } from '@nestjs/common';
import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import { findAgent } from '#libs/domain/agents/state';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { requireStillActive } from '#libs/domain/releases/activation';
import { release } from '#libs/domain/releases/release';
import { requireEditsSeen, save } from '#libs/domain/revisions/drafts';
import { requireHash } from '#libs/domain/revisions/review';
import { edits, findRevision } from '#libs/domain/revisions/state';
import { presentAgent } from '#projections/agents/present';
import { presentArmed } from '#projections/releases/present-guard';
import { presentTriggerEffects } from '#projections/scheduling/present';
import { command, type Preparation } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Candidates } from '../revisions/revisions.module.js';
import { prepareNoteOfRevision } from './note.js';

type Input = InputOf<typeof routes.promoteAgent>;

/** The revision that goes live, with the caller's edits of it. */
interface Named {
  revision: number;
  note: Note;
  edited?: { candidate: Candidate; baseVersion: number };
}

@Handlers()
export class PromotionHandler {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly promoteAgent = command(routes.promoteAgent, {
    permission: 'operate',
    prepare: (preparation, input) => this.prepare(preparation, input),
    *decide(context, { agent, replaces, ifActive, hash, ifEdits, guard }, { revision, note, edited }) {
      requireStillActive(context.state, agent, { replaces, ifActive });
      requireHash(findRevision(context.state, agent, revision), hash);
      requireEditsSeen(context, agent, revision, edited && ifEdits);
      if (edited) yield* save(context, agent, revision, edited);
      yield* release(context, agent, revision, { note, replaces, guard, live: true });
      return revision;
    },
    answer: (context, { agent, guard }, revision) => ({
      ...presentAgent(context.state, agent, context.caller),
      ...presentTriggerEffects(context, agent),
      ...presentArmed(context.state, { agent, guard }, revision),
    }),
  });

  private async prepare(preparation: Preparation, { agent, revision: named }: Input): Promise<Named> {
    const { rely, content, caller } = preparation;
    const revision = named ?? rely((state) => findAgent(state, agent).activeRevision);
    const unsaved = rely((state) =>
      findRevision(state, agent, revision).state === 'draft'
        ? state.get(edits, [agent, revision, caller.name])
        : undefined,
    );
    if (!unsaved) return { revision, note: await prepareNoteOfRevision(preparation, agent, revision, {}) };

    const config = await content.openWhole<object | null>(sealed<object>(unsaved.config));
    if (!config)
      throw new Refusal(
        'content-erased',
        `Your edits of draft ${revision} were erased. Discard them, and promote again.`,
      );
    const candidate = await this.candidates.prepare(preparation, config);
    return {
      revision,
      note: await prepareNoteOfRevision(preparation, agent, revision, {}, candidate.config),
      edited: { candidate, baseVersion: unsaved.baseVersion },
    };
  }
}
