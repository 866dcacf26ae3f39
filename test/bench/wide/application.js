// Does one of the JOBS of sdks.js, and fails unless all of it was recorded.
import assert from 'node:assert';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Revline } from '../../../sdks/typescript/dist/esm/index.js';

const { agents, runs, steps, scores, source } = JSON.parse(readFileSync(process.argv[2]));
const revline = new Revline();
let handled = 0;

function answer(run) {
  for (const step of steps) run.record(step);
  if (scores) revline.score(run.id, 'helpful', true);
  handled++;
  return `Paid ${run.input}`;
}

if (source) void revline.work(agents[0], answer, { sources: [source] });
while (source && revline.stats.sent < runs) await sleep(2);
while (handled < runs) await revline.run(agents[handled % agents.length], { conversation: 'c' }, answer);
await revline.close(120_000);
assert.equal(revline.stats.sent, scores ? 2 * runs : runs);
