import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { type Note, suggestNote } from '#libs/configuration/note';
import { sealed } from '#libs/domain/kernel/sealed';
import { awaitingAcknowledgment } from '#libs/domain/releases/acknowledgment';
import { needsReview, requireStillActive } from '#libs/domain/releases/activation';
import { candidateOf } from '#libs/domain/releases/candidacy';
import { rollbackTo } from '#libs/domain/releases/known-good';
import { requireCurrent } from '#libs/domain/releases/release';
import { between, difference } from '#libs/domain/revisions/difference';
import { activeRevision, findRevision, isOutdated } from '#libs/domain/revisions/state';
import { waitingCounts } from '#libs/domain/runs/state';
import { accessView } from '#projections/access/projection';
import { queuesView } from '#projections/queues/projection';
import { releaseQueries } from '#projections/releases/queries';
import { previewWiring } from '#projections/releases/wiring-preview';
import { revisionsView } from '#projections/revisions/projection';
import { runList, runsView } from '#projections/runs/projection';
import { schedulingView } from '#projections/scheduling/projection';
import { presentTriedBefore } from '#projections/trials/present';
import { trialsView } from '#projections/trials/projection';
import { query, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { NOTE_WITHOUT_DIFF } from './note.js';

@Handlers()
export class ReleaseQueries {
  readonly queries = serve('readAgents', releaseQueries);

  readonly previewActivation = query(routes.previewActivation, {
    permission: 'readAgents',
    views: [revisionsView, runsView, schedulingView, queuesView, accessView, trialsView],
    async answer({ views, workspace, caller }, { agent, revision: number, check, replaces }) {
      const revision = findRevision(views, agent, number);
      requireStillActive(views, agent, { replaces });
      if (check && revision.state === 'draft') requireCurrent(views, revision, { replaces });
      const active = activeRevision(views, agent);
      const outdated = isOutdated(views, revision);
      const { suggested, own } = await workspace.content.open<{ suggested: Note; own: Partial<Note> | null }>({
        suggested: between(active, revision, suggestNote, NOTE_WITHOUT_DIFF, suggestNote),
        own: sealed<Partial<Note>>(revision.note),
      });
      const inFlight = views.list(runList, {
        where: { agent, status: ['running', 'awaiting-approval'] },
        limit: LIMITS.pageItems,
      });
      return {
        revision: number,
        replaces: active.number,
        rollback: revision.state === 'inactive',
        rolledBack: rollbackTo(views, active) ?? null,
        rollingOut: candidateOf(views, agent)?.number ?? null,
        ...difference(active, revision),
        ...suggested,
        ...own,
        outdated,
        undoes: outdated ? difference(findRevision(views, agent, revision.base ?? active.number), active).diff : null,
        reviewRequired: needsReview(views, revision),
        ...presentTriedBefore(views, caller, revision, !revision.activation),
        unacknowledged: awaitingAcknowledgment(views, revision),
        runsInFlight: inFlight.flatMap(({ record: { id, pin, source } }) =>
          pin && source !== 'internal' ? [{ id, revision: pin.revision }] : [],
        ),
        waitingRuns: views.get(waitingCounts, [agent]) ?? 0,
        ...previewWiring(views, revision),
      };
    },
  });
}
