import { setTimeout as sleep } from 'node:timers/promises';
import { Inject } from '@nestjs/common';
import { Connectors } from '#libs/connectors/connectors';
import { loseCall } from '#libs/domain/calls/decisions';
import { callsInFlightOn, LOST_CALL_TIMER } from '#libs/domain/calls/in-flight';
import { isDue } from '#libs/domain/kernel/timers';
import { shuttingDown } from '#libs/writer/refusals';
import { DataFolder } from '../../platform/config/data-folder.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { Reactor, runThroughOutages } from '../../platform/timers/reactor.js';
import { whenDue } from '../../platform/timers/when-due.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';
import { CallDispatcher } from './call-dispatcher.js';

/** How long a stop waits for calls that have been sent, so that their outcomes are known. */
const DRAIN_MILLISECONDS = 5000;

export function dispatcherOf(workspace: Workspace): CallDispatcher {
  const dispatcher = workspace.attached(CallDispatcher);
  if (!dispatcher) throw shuttingDown();
  return dispatcher;
}

@Handlers()
export class CallsInFlight {
  constructor(
    @Inject(Connectors) private readonly connectors: Connectors,
    @Inject(DataFolder) private readonly folder: DataFolder,
  ) {}

  /** It begins by giving up the calls that this node had in flight when it last ended. Other nodes' are left alone. */
  readonly carry = new Reactor(async (reactor) => {
    const { workspace } = reactor;
    const dispatcher = workspace.attach(new CallDispatcher(reactor, this.connectors, this.folder));
    const lost = callsInFlightOn(workspace.writer.state, dispatcher.node);
    await Promise.all(lost.map((call) => runThroughOutages(reactor, '@gateway', (context) => loseCall(context, call))));
    await workspace.untilClosing;
    await Promise.race([dispatcher.idle(), sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
  });

  /** For a node that never comes back. */
  readonly giveUpLost = whenDue({
    kind: LOST_CALL_TIMER,
    concurrency: 100,
    async perform({ workspace, run }, { id }) {
      if (dispatcherOf(workspace).isInHand(id)) return;
      await run('@gateway', function* (context) {
        if (isDue(context, LOST_CALL_TIMER, id)) yield* loseCall(context, id);
      });
    },
  });
}
