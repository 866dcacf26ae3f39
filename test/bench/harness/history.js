import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { load, request } from './load.js';
import { startRevline } from './processes.js';
import { scratchFolder } from './scratch.js';
import { settings } from './settings.js';

export const AGENTS = 100;
export const agentName = (index) => `agent-${index % AGENTS}`;

/** About 2 KB, and different for each `change`. */
export function configuration(change = 0) {
  const lines = Array.from(
    { length: 30 },
    (_, line) => `Step ${line}: check the invoice against its order, and note any difference.`,
  );
  return {
    instructions: `${lines.join('\n').slice(0, 1900)}\nChange ${change}.`,
    model: 'local:qwen3',
    tools: ['Read', 'Grep'],
  };
}

export async function createAgents({ client }) {
  for (let index = 0; index < AGENTS; index++)
    await client.createAgent({ name: agentName(index), config: configuration() });
}

const RUNS_PER_ACTIVATION = 24;
/** Every step is three events: a fork, a save and an activation, or a run's request, start and finish. */
const EVENTS_PER_STEP = 3;

async function step(send, index) {
  const agent = agentName(Math.floor(index / (RUNS_PER_ACTIVATION + 1)) + (index % (RUNS_PER_ACTIVATION + 1)) * 7);
  if (index % (RUNS_PER_ACTIVATION + 1) === 0) {
    return send(request('POST', `/agents/${agent}/revisions`, { config: configuration(index + 1), activate: true }));
  }
  const { id, lease } = JSON.parse(
    await send(request('POST', `/agents/${agent}/runs`, { input: { invoice: index }, claim: true })),
  );
  return send(request('POST', `/runs/${id}/finish`, { lease, outcome: 'completed', output: `Paid invoice ${index}.` }));
}

let shelf;

/** A copy of a data folder with about this many events, which were written through the API. */
export async function historyOf(events) {
  const built = join((shelf ??= settings.histories ?? scratchFolder()), String(events));
  if (!existsSync(built)) {
    const data = `${built}-unfinished`;
    rmSync(data, { recursive: true, force: true });
    const server = await startRevline({ data });
    await createAgents(server);
    await load(server.url, step, { count: events / EVENTS_PER_STEP - AGENTS });
    await server.stop();
    // A start waits until every view has caught up.
    await (await startRevline({ data })).stop();
    renameSync(data, built);
  }
  const copy = scratchFolder();
  cpSync(built, copy, { recursive: true });
  // Or the copy's write-back would slow the first commits that are measured.
  execFileSync('sync');
  return copy;
}
