import * as cli from '../wide/cli.js';
import * as browser from '../wide/console.js';
import * as http from '../wide/http.js';
import * as sdks from '../wide/sdks.js';
import { openSides } from '../wide/workspace.js';

const PARTS = [http, cli, sdks, browser];

/** Every feature, on inputs that nothing was tuned to. */
export async function* measure() {
  const sides = await openSides();
  for (const part of PARTS) yield* part.measure(sides);
  await Promise.all([sides.small.stop(), sides.large.stop()]);
}
