// A guard compares after with before, so it leaves out the failures that its baseline would have met too.
import { isConnectorTool } from '#libs/configuration/names';
import type { Configuration } from '#libs/configuration/schema';
import { evaluations } from '../evaluations/state.js';
import type { Context } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import { findVersion, type Revision } from '../revisions/state.js';
import { whenRunEnds } from '../runs/state.js';
import { splitToolName } from '../tools/catalog.js';
import type { Shared } from './guard-events.js';
import { watchingGuard } from './guard-state.js';

/** The runs that met trouble which is not their revision's. */
export const excusedRuns = table<[run: string], true>('excused_runs');
export const lastDowntime = table<[], number>('last_downtime');

export function sharedBy({ state, open }: Context, baseline: Revision, revision: Revision): Shared {
  const modelsOf = ({ config }: Revision): (string | undefined)[] =>
    [(open(config) as Configuration | undefined)?.model].flat();
  const connectorsOf = (each: Revision): string[] =>
    findVersion(state, each)
      .manifest.tools.filter(isConnectorTool)
      .map((tool) => splitToolName(tool).connector);
  const [models, connectors] = [modelsOf(baseline), connectorsOf(baseline)];
  return {
    model: modelsOf(revision).every((model) => models.includes(model)),
    connectors: [...new Set(connectorsOf(revision))].filter((connector) => connectors.includes(connector)),
  };
}

function sharedFor(
  state: RecordReader,
  { agent, revision }: { agent: string; revision: number | null },
): Shared | undefined {
  const guard = watchingGuard(state, agent);
  return guard?.revision === revision ? guard.shared : undefined;
}

function excuseIfShared(state: Records, id: string, connector: string): void {
  const run = state.get(evaluations, [id]);
  if (run && sharedFor(state, run)?.connectors.includes(connector)) state.put(excusedRuns, [id], true);
}

/** It runs before the fold of evaluations. */
export const excuseFold: Fold = {
  DowntimeRecorded: (state, { position }) => state.put(lastDowntime, [], position),
  ToolCalled(state, { data: { run, tool, reason } }) {
    if (reason === 'connector-down') excuseIfShared(state, run, splitToolName(tool ?? '').connector);
  },
  ToolCallFinished(state, { data: { run, connectorDown } }) {
    if (connectorDown) excuseIfShared(state, run, connectorDown);
  },
  ...whenRunEnds((state, { data }) => {
    const shared = data.outcome === 'failed' && sharedFor(state, data);
    if (!shared) return;
    const started = state.get(evaluations, [data.run])?.position ?? Infinity;
    const spansDowntime = started < (state.get(lastDowntime, []) ?? 0);
    if (spansDowntime || (shared.model && data.cause === 'provider')) state.put(excusedRuns, [data.run], true);
  }),
};
