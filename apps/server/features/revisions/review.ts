import { routes } from '#libs/api/routes';
import { may } from '#libs/domain/access/caller';
import { isIntact } from '#libs/domain/revisions/intact';
import { awaitsReview, whyNotTheirsToApprove } from '#libs/domain/revisions/review';
import { findRevision } from '#libs/domain/revisions/state';
import { accessView } from '#projections/access/projection';
import { revisionsView } from '#projections/revisions/projection';
import { query, type QueryContext } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

function whyNot({ views, caller }: QueryContext, agent: string, number: number): string | undefined {
  const revision = findRevision(views, agent, number);
  if (!may(caller, 'operate')) return `The role ${caller.role} may not approve.`;
  if (!isIntact(views, revision)) return `A part of revision ${number} was erased, so it cannot be approved.`;
  return whyNotTheirsToApprove(views, revision, caller.name);
}

@Handlers()
export class ReviewHandler {
  readonly getReview = query(routes.getReview, {
    permission: 'readAgents',
    views: [revisionsView, accessView],
    answer(context, { agent, revision }) {
      const reason = whyNot(context, agent, revision) ?? null;
      return {
        mayApprove: reason === null,
        reason,
        awaited: awaitsReview(context.views, findRevision(context.views, agent, revision)),
      };
    },
  });
}
