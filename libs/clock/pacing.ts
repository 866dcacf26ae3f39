import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const SLICE_MILLISECONDS = 10;
/** A request takes several turns of the event loop, so one turn between slices would still hold it up for several. */
const REST_MILLISECONDS = 2;

/** All long work in the process shares one queue, so that ten long requests stall the rest no more than one. */
let lastRest: Promise<unknown> = Promise.resolve();

/**
 * Long work calls the result between its steps, and awaits what it gives. That is a rest in which other requests are
 * served, if the work has had its slice, and else nothing.
 */
export function pacer(): () => Promise<void> | undefined {
  let sliceBegan = performance.now();
  async function rest(): Promise<void> {
    await (lastRest = lastRest.then(() => nextTurn()).then(() => sleep(REST_MILLISECONDS)));
    sliceBegan = performance.now();
  }
  return () => (performance.now() - sliceBegan < SLICE_MILLISECONDS ? undefined : rest());
}
