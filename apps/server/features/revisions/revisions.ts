import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/revisions/revisions';
import { toCandidate } from '#libs/configuration/candidate';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { abandon, discardEdits, edit, save } from '#libs/domain/revisions/drafts';
import { approve } from '#libs/domain/revisions/review';
import { findRevision } from '#libs/domain/revisions/state';
import { canonical } from '#libs/event-log/format';
import { presentEdits, presentRevision } from '#projections/revisions/present';
import { revisionQueries } from '#projections/revisions/queries';
import { type AnswerContext, command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { versionIn } from '../../platform/http/entity-tags.js';
import { Candidates, requireSource } from './candidate.js';

function theRevision(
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
    decide: (context, { agent, revision, ifMatch }, candidate) =>
      save(context, agent, revision, { candidate, baseVersion: versionIn(ifMatch, revision) }),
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
      const { faults, hash } = toCandidate(config, keys.digest);
      return faults.length === 0 ? hash : keys.digest('configuration', canonical({ unsound: config }));
    },
    decide: (context, { agent, revision, config, baseVersion }, hash) =>
      edit(context, agent, revision, { config, hash, baseVersion }),
    answer: ({ state, caller }, { agent, revision }) => presentEdits(state, agent, revision, caller.name),
  });

  readonly discardEdits = command(routes.discardEdits, {
    permission: 'edit',
    decide: (context, { agent, revision }) => discardEdits(context, agent, revision),
    answer: theRevision,
  });

  readonly approveRevision = command(routes.approveRevision, {
    permission: 'operate',
    decide: (context, { agent, revision, hash }) => approve(context, agent, revision, hash),
    answer: theRevision,
  });
}
