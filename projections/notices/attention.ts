import type { AttentionItem, AttentionKind } from '#libs/api/routes/attention';
import { LIMITS } from '#libs/configuration/limits';
import { type Caller, may } from '#libs/domain/access/caller';
import type { SealableFields } from '#libs/domain/kernel/sealed';
import { proposalActions } from '#libs/domain/proposals/actions';
import { hasSourceChanged, lastRound, type Proposal } from '#libs/domain/proposals/state';
import { needsReview } from '#libs/domain/releases/activation';
import { isIntact } from '#libs/domain/revisions/intact';
import { whyNotTheirsToApprove } from '#libs/domain/revisions/review';
import { activeRevision, findVersion, type Revision } from '#libs/domain/revisions/state';
import { queuesInReach } from '#libs/domain/scheduling/cases';
import { policyOf, requiresReview } from '#libs/domain/workspace/state';
import type { ListQuery } from '#libs/projection-runner/list-index';
import type { Listing } from '#libs/projection-runner/listing';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { count } from '#libs/wording/words';
import { accessView } from '#projections/access/projection';
import { evaluationsView, guardList } from '#projections/evaluations/projection';
import { proposalList, proposalsView } from '#projections/proposals/projection';
import { queueList, queuesView } from '#projections/queues/projection';
import { presentGuard } from '#projections/releases/present-guard';
import { agentList, revisionsOfAgent, revisionsView } from '#projections/revisions/projection';
import { schedulingView, triggerList } from '#projections/scheduling/projection';
import { approvalList, callList, toolsView } from '#projections/tools/projection';
import { stoppedRollout, waitingRollout } from './rollout-attention.js';

export const ATTENTION_VIEWS = [
  accessView,
  revisionsView,
  toolsView,
  queuesView,
  schedulingView,
  evaluationsView,
  proposalsView,
];

type Item = SealableFields<AttentionItem>;
/** By default it takes an operator. */
type Found = Omit<Item, 'kind' | 'mayAct'> & { mayAct?: boolean };

const PROPOSALS: Partial<Record<Proposal['status'], string>> = {
  asking: 'A proposal has a question.',
  proposed: 'A proposed change waits for a decision.',
  staged: 'A staged proposal waits for a decision.',
  diagnosed: 'A proposal finds the agent not at fault, and waits for a decision.',
  failed: 'A round of a proposal failed.',
};

/** Each kind is read from an index of what is still open, so what was dealt with costs nothing. */
export function presentAttention(
  views: Snapshot,
  caller: Caller,
  hidesSource: boolean,
): { items: Item[]; incomplete: AttentionKind[] } {
  const items: Item[] = [];
  const incomplete: AttentionKind[] = [];
  const inScope = { agent: caller.agents };

  function add<Value, Column extends string>(
    kind: AttentionKind,
    listing: Listing<Value, Column>,
    where: ListQuery<NoInfer<Column>>['where'],
    present: (record: Value) => Found | undefined,
  ): void {
    const listed = views.list(listing, { where, limit: LIMITS.pageItems + 1 });
    if (listed.length > LIMITS.pageItems) incomplete.push(kind);
    for (const { record } of listed.slice(0, LIMITS.pageItems)) {
      const found = present(record);
      if (found) items.push({ kind, mayAct: may(caller, 'operate'), ...found });
    }
  }

  for (const kind of ['rollback-refused', 'rolled-back'] as const) {
    add(kind, guardList, { ...inScope, unheeded: kind }, (guard) => ({
      id: String(guard.revision),
      agent: guard.agent,
      summary: presentGuard(views, guard).summary,
      since: guard.end?.at ?? null,
    }));
  }
  add('rollout-waits', agentList, { ...inScope, rollout: 'running' }, (agent) => waitingRollout(views, caller, agent));
  add('rollout-stopped', agentList, { ...inScope, rollout: 'withdrawn' }, (agent) =>
    stoppedRollout(views, caller, agent),
  );
  add('unknown-write', callList, { ...inScope, realWrite: 1, status: 'unknown' }, (call) => ({
    id: call.id,
    agent: call.agent,
    run: call.run,
    summary: `It is not known whether a call of ${call.tool} went through.`,
    since: call.calledAt,
  }));
  add('approval', approvalList, { ...inScope, status: 'pending' }, ({ id, agent, run, tool, requestedAt }) => ({
    id,
    agent,
    run,
    summary: `A call of ${tool} waits for approval.`,
    since: requestedAt,
  }));
  add('held-cases', queueList, { queue: queuesInReach(views, caller), holding: 1 }, ({ name, cases }) => ({
    id: name,
    agent: null,
    summary: `The queue ${name} has ${count(cases.held, 'held case')}, which may be half done.`,
    since: null,
  }));
  add('trigger-off', triggerList, { ...inScope, disabled: 'queue-not-consumed' }, (trigger) => ({
    id: trigger.id,
    agent: trigger.agent,
    summary: `It takes no cases from ${trigger.intake?.queue}: revision ${trigger.disabled?.revision} switched the trigger off.`,
    since: trigger.disabled?.at ?? null,
  }));
  const unapproved = policyOf(views).requireSignedInReview ? [1, 2] : 1;
  if (requiresReview(views))
    add('review', revisionsOfAgent, { ...inScope, unapproved }, (draft) => reviewOf(views, caller, draft));
  if (!hidesSource) {
    const where = { ...inScope, status: Object.keys(PROPOSALS) };
    add('proposal', proposalList, where, (proposal) => decisionOn(views, caller, proposal));
  }
  return { items, incomplete };
}

/** A fork that changes nothing yet, or that can never be approved, waits for nobody. */
function reviewOf(views: Snapshot, caller: Caller, draft: Revision): Found | undefined {
  const { agent, number, hash } = draft;
  if (!needsReview(views, draft) || hash === activeRevision(views, agent).hash || !isIntact(views, draft)) return;
  const { savedBy, savedAt } = findVersion(views, draft);
  return {
    id: String(number),
    agent,
    summary: `Draft ${number}, saved by ${savedBy}, awaits review.`,
    since: savedAt,
    mayAct: may(caller, 'operate') && !whyNotTheirsToApprove(views, draft, caller),
  };
}

function decisionOn(views: Snapshot, caller: Caller, proposal: Proposal): Found {
  const { id, agent, status } = proposal;
  const outdated = lastRound(proposal).end?.outcome === 'change' && hasSourceChanged(views, proposal);
  return {
    id,
    agent,
    summary: outdated ? 'A proposed change is outdated. Have it made again, or discard it.' : (PROPOSALS[status] ?? ''),
    since: lastRound(proposal).end?.at ?? null,
    mayAct: proposalActions(views, caller, proposal).reply.allowed,
  };
}
