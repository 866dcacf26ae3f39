import { routes } from '#libs/api/routes';
import type * as api from '#libs/api/routes/tools/calls';
import { approvalInReach, approveCall, denyCall } from '#libs/domain/calls/approvals';
import { callInReach, settleCall } from '#libs/domain/calls/decisions';
import type { Sealable } from '#libs/domain/kernel/sealed';
import { presentApproval, presentCall } from '#projections/tools/present';
import { callQueries } from '#projections/tools/queries';
import { type AnswerContext, command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';

function theApproval(context: AnswerContext, { approval }: { approval: string }): Sealable<api.Approval> {
  return presentApproval(context.state, approvalInReach(context, approval));
}

@Handlers()
export class CallHandlers {
  readonly queries = serve('readRuns', callQueries);

  readonly settleWrite = command(routes.settleWrite, {
    permission: 'operate',
    decide: (context, { call, outcome, reason }) => settleCall(context, callInReach(context, call), outcome, reason),
    answer: (context, { call }) => presentCall(callInReach(context, call)),
  });

  readonly approveCall = command(routes.approveCall, {
    permission: 'operate',
    decide: (context, { approval }) => approveCall(approvalInReach(context, approval)),
    answer: theApproval,
  });

  readonly denyCall = command(routes.denyCall, {
    permission: 'operate',
    decide: (context, { approval, reason }) => denyCall(context, approvalInReach(context, approval), reason),
    answer: theApproval,
  });
}
