import { setImmediate as nextTurn } from 'node:timers/promises';

const SLICE_MILLISECONDS = 1;
/** Where requests make the turns long, views would otherwise fall ever further behind. */
const LONGEST_WAIT_MILLISECONDS = 100;

/** When this turn's first batch began, in any view of any workspace. */
let sliceBegan: number | undefined;

/**
 * Waits for a turn of the event loop that has time for a batch which no query wants yet. All views hear of an event
 * at once, and a request would otherwise wait for all of them.
 */
export async function spareTurn(): Promise<void> {
  const asked = performance.now();
  for (;;) {
    await nextTurn();
    const now = performance.now();
    if (sliceBegan === undefined) {
      sliceBegan = now;
      setImmediate(() => (sliceBegan = undefined));
    }
    if (now - sliceBegan < SLICE_MILLISECONDS || now - asked > LONGEST_WAIT_MILLISECONDS) return;
  }
}
