import { may } from '#libs/domain/access/caller';
import { isIntact } from '#libs/domain/revisions/intact';
import { awaitsReview, whyNotTheirsToApprove } from '#libs/domain/revisions/review';
import { findRevision } from '#libs/domain/revisions/state';
import { queriesOn, type ViewContext } from '#libs/projection-runner/query';
import { accessView } from '#projections/access/projection';
import { revisionsView } from '#projections/revisions/projection';
import { presentTriedBefore } from '#projections/trials/present';
import { trialsView } from '#projections/trials/projection';

function whyNotApprovable({ views, caller }: ViewContext, agent: string, number: number): string | undefined {
  const revision = findRevision(views, agent, number);
  if (!may(caller, 'operate')) return `The role ${caller.role} may not approve.`;
  if (!isIntact(views, revision)) return `A part of revision ${number} was erased, so it cannot be approved.`;
  return whyNotTheirsToApprove(views, revision, caller);
}

export const reviewQuery = queriesOn([revisionsView, accessView, trialsView], {
  getReview(context, { agent, revision: number }) {
    const { views, caller } = context;
    const revision = findRevision(views, agent, number);
    const reason = whyNotApprovable(context, agent, number) ?? null;
    return {
      mayApprove: reason === null,
      reason,
      awaited: awaitsReview(views, revision),
      ...presentTriedBefore(views, caller, revision, !revision.activation),
    };
  },
});
