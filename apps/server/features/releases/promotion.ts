import { Inject } from '@nestjs/common';
import type { InputOf } from '#libs/api/route';
import { routes } from '#libs/api/routes';
import type { Candidate } from '#libs/configuration/candidate';
import type { Note } from '#libs/configuration/note';
import type { Context, Decision } from '#libs/domain/kernel/decision';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { activate, promote, requireStillActive } from '#libs/domain/releases/activation';
import { save } from '#libs/domain/revisions/drafts';
import { requireHash } from '#libs/domain/revisions/review';
import { activeRevision, edits, findRevision } from '#libs/domain/revisions/state';
import { presentAgent } from '#projections/agents/present';
import { presentTriggerEffects } from '#projections/scheduling/present';
import { command, type Preparation } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Candidates } from '../revisions/candidate.js';
import { prepareNoteOfRevision } from './note.js';

type Input = InputOf<typeof routes.promoteAgent>;

/** The revision that a promotion names, with the caller's edits of it. */
interface Named {
  revision: number;
  note: Note;
  edited?: { candidate: Candidate; baseVersion: number };
}

function* decidePromotion(context: Context, { agent, replaces, hash }: Input, named: Named | undefined): Decision {
  requireStillActive(context.state, agent, replaces);
  requireHash(named ? findRevision(context.state, agent, named.revision) : activeRevision(context.state, agent), hash);
  if (named?.edited) yield* save(context, agent, named.revision, named.edited);
  if (named) yield* activate(context, agent, named.revision, { note: named.note, replaces });
  yield* promote(context, agent);
}

@Handlers()
export class PromotionHandler {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly promoteAgent = command(routes.promoteAgent, {
    permission: 'operate',
    prepare: (preparation, input) => this.prepare(preparation, input),
    decide: decidePromotion,
    answer: (context, { agent }) => ({
      ...presentAgent(context.state, agent, context.caller),
      ...presentTriggerEffects(context, agent),
    }),
  });

  private async prepare(preparation: Preparation, { agent, revision }: Input): Promise<Named | undefined> {
    if (revision === undefined) return undefined;
    const { rely, content, caller } = preparation;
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
