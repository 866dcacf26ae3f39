import { cpSync } from 'node:fs';
import { load, request } from './load.js';
import { startRevline } from './processes.js';
import { scratchFolder } from './scratch.js';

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

const built = new Map();

/** A copy of a data folder with about this many events, written through the API once for each run of the benchmark. */
export async function historyOf(events) {
  if (!built.has(events)) {
    const server = await startRevline();
    await createAgents(server);
    await load(server.url, step, { count: events / EVENTS_PER_STEP - AGENTS });
    await server.stop();
    // A start waits until every view has caught up.
    await (await startRevline({ data: server.data })).stop();
    built.set(events, server.data);
  }
  const copy = scratchFolder();
  cpSync(built.get(events), copy, { recursive: true });
  return copy;
}
