import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { loseCall } from '#libs/domain/calls/decisions';
import { callsInFlightOn, LOST_CALL_TIMER } from '#libs/domain/calls/in-flight';
import { isDue } from '#libs/domain/timers/state';
import { shuttingDown } from '#libs/writer/refusals';
import type { Reactor } from '../reactors/reactor.js';
import { runThroughOutages } from '../reactors/retries.js';
import { whenDue } from '../reactors/timer-reactor.js';
import type { Workspace } from '../workspace/workspace.js';
import { followConnectors } from './catalog.js';
import { Switchboard } from './switchboard.js';

/** How long a stop waits for calls that have been sent, so that their outcomes are known. */
const DRAIN_MILLISECONDS = 5000;

const switchboards = new WeakMap<Workspace, Switchboard>();

export function switchboardOf(workspace: Workspace): Switchboard {
  const switchboard = switchboards.get(workspace);
  if (!switchboard) throw shuttingDown();
  return switchboard;
}

/** It begins by giving up the calls that this node had in flight when it last ended. Other nodes' are left alone. */
const carryCalls: Reactor = async (site) => {
  const { workspace } = site;
  const switchboard = new Switchboard(site);
  switchboards.set(workspace, switchboard);
  const lost = callsInFlightOn(workspace.writer.state, switchboard.node);
  await Promise.all(lost.map((call) => runThroughOutages(site, '@gateway', (context) => loseCall(context, call))));
  if (!workspace.closing.aborted) await once(workspace.closing, 'abort');
  await Promise.race([switchboard.idle(), sleep(DRAIN_MILLISECONDS, undefined, { ref: false })]);
};

/** For a node that never comes back. */
const giveUpLostCalls = whenDue({
  kind: LOST_CALL_TIMER,
  concurrency: 100,
  async perform({ workspace, run }, { id }) {
    if (switchboardOf(workspace).isInHand(id)) return;
    await run('@gateway', function* (context) {
      if (isDue(context, LOST_CALL_TIMER, id)) yield* loseCall(context, id);
    });
  },
});

export const gatewayReactors: Reactor[] = [followConnectors, carryCalls, giveUpLostCalls];
