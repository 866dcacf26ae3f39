import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/revisions/revisions';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { abandon, discardEdits, edit, save } from '#libs/domain/revisions/drafts';
import { approve } from '#libs/domain/revisions/review';
import { findRevision } from '#libs/domain/revisions/state';
import { presentEdits, presentRevision } from '#projections/revisions/present';
import { revisionQueries } from '#projections/revisions/queries';
import { type AnswerContext, command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { tagIn, versionIn } from '../../platform/http/entity-tags.js';
import { Candidates, hashOfEdits, requireSource } from './candidate.js';

export function theRevision(
  { state, caller }: AnswerContext,
  { agent, revision }: { agent: string; revision: number },
): Sealable<api.Revision> {
  return presentRevision(state, findRevision(state, agent, revision), caller);
}

@Handlers()
export class RevisionHandlers {
  constructor(@Inject(Candidates) private readonly candidates: Candidates) {}

  readonly queries = serve('readAgents', revisionQueries);

  readonly saveRevision = command(routes.saveRevision, {
    permission: 'edit',
    prepare: (preparation, { config }) => this.candidates.prepare(preparation, config),
    decide: (context, { agent, revision, ifMatch, ifEdits }, candidate) =>
      save(context, agent, revision, { candidate, baseVersion: versionIn(ifMatch, revision), ifEdits }),
    answer: theRevision,
  });

  readonly abandonDraft = command(routes.abandonDraft, {
    permission: 'edit',
    decide: (context, { agent, revision }) => abandon(context, agent, revision),
    answer: theRevision,
  });

  readonly putEdits = command(routes.putEdits, {
    permission: 'edit',
    prepare({ keys }, { config }) {
      requireSource(config);
      return hashOfEdits(keys, config);
    },
    decide: (context, { agent, revision, config, baseVersion, ifMatch }, hash) =>
      edit(context, agent, revision, { config, hash, baseVersion, ifEdits: tagIn(ifMatch) }),
    answer: ({ state, caller }, { agent, revision }) => presentEdits(state, agent, revision, caller.name),
  });

  readonly discardEdits = command(routes.discardEdits, {
    permission: 'edit',
    decide: (context, { agent, revision, ifMatch }) => discardEdits(context, agent, revision, tagIn(ifMatch)),
    answer: theRevision,
  });

  readonly approveRevision = command(routes.approveRevision, {
    permission: 'operate',
    decide: (context, { agent, revision, hash }) => approve(context, agent, revision, hash),
    answer: theRevision,
  });
}
