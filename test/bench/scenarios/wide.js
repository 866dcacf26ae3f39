import * as http from '../wide/http.js';
import { openSides } from '../wide/workspace.js';

const PARTS = [http];

/** Every feature, on inputs that nothing was tuned to. */
export async function* measure() {
  const sides = await openSides();
  for (const part of PARTS) yield* part.measure(sides);
  await Promise.all([sides.small.stop(), sides.large.stop()]);
}
