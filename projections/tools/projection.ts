import { approvalFold, approvals } from '#libs/domain/calls/approvals';
import { CallStatus } from '#libs/domain/calls/events';
import { callFold, calls, isRealWrite } from '#libs/domain/calls/state';
import { foldedProjection } from '#libs/projection-runner/folded';
import { listing } from '#libs/projection-runner/listing';

export const callList = listing(calls, {
  fixed: {
    run: ({ run }) => run,
    agent: ({ agent }) => agent,
    revision: ({ revision }) => revision,
    // Left empty for other calls, which then stay out of the indexes that have it.
    realWrite: (call) => (isRealWrite(call) ? 1 : undefined),
  },
  changing: { status: ({ status }) => status },
  options: { status: CallStatus.options },
  indexes: [
    ['realWrite', 'status'],
    ['realWrite', 'agent', 'status'],
    ['realWrite', 'revision', 'status'],
    ['realWrite', 'agent', 'revision', 'status'],
    ['run'],
  ],
});

export const approvalList = listing(approvals, {
  fixed: { run: ({ run }) => run, agent: ({ agent }) => agent },
  changing: { status: ({ status }) => status },
  indexes: [['status'], ['agent'], ['agent', 'status'], ['run']],
});

/** Every call through the gateway, and every approval that one asked for. */
export const toolsView = foldedProjection({
  name: 'tools',
  version: 2,
  folds: [callFold, approvalFold],
  listings: [callList, approvalList],
});
