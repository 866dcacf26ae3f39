import { Inject } from '@nestjs/common';
import { routes } from '#libs/api/routes';
import { claimReserved } from '#libs/domain/trials/claiming';
import { advanceTrial, cancelTrial, requireMayCancel } from '#libs/domain/trials/concluding';
import { TRIAL_TIMER } from '#libs/domain/trials/fold';
import { startTrial } from '#libs/domain/trials/starting';
import { presentTrial, trialInReach } from '#projections/trials/present';
import { trialQueries } from '#projections/trials/queries';
import { command, serve } from '../../platform/bus/endpoint.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { decideWhenDue } from '../../platform/timers/when-due.js';
import { presentClaim, waitForWork, withInstructions } from '../runs/runs.module.js';
import { Examples, requireClaimsWithSource } from './examples.js';

@Handlers()
export class TrialHandlers {
  constructor(@Inject(Examples) private readonly examples: Examples) {}

  readonly queries = serve('readAgents', trialQueries);
  readonly advance = decideWhenDue(TRIAL_TIMER, advanceTrial);

  readonly startTrial = command(routes.startTrial, {
    permission: 'edit',
    prepare: (preparation, input) => this.examples.prepare(preparation, input.agent, input),
    decide: (context, { agent, revision, base, hash }, request) =>
      startTrial(context, context.caller, agent, revision, { ...request, base, hash }),
    answer: ({ state, caller }, _input, trial) => presentTrial(state, caller, trial),
  });

  readonly claimTrialRun = command(routes.claimTrialRun, {
    permission: 'edit',
    poll: (requestContext, { trial, waitSeconds = 0 }, hungUp) =>
      waitForWork(requestContext, { trial }, waitSeconds, hungUp),
    // The server may have begun to hide source since the trial started.
    prepare: requireClaimsWithSource,
    decide: (context, { trial, leaseSeconds }) =>
      claimReserved(context, trialInReach(context.state, context.caller, trial).id, leaseSeconds),
    answer: (context, _input, run) => (run === null ? null : presentClaim(context, run)),
    amend: withInstructions,
  });

  readonly cancelTrial = command(routes.cancelTrial, {
    permission: 'edit',
    decide(context, { trial }) {
      requireMayCancel(context.caller, trialInReach(context.state, context.caller, trial));
      return cancelTrial(context, trial);
    },
    answer: ({ state, caller }, { trial }) => presentTrial(state, caller, trial),
  });
}
