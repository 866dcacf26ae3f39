import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { pinnedManifest } from '#libs/domain/runs/in-flight';
import { findRun, stepBatches } from '#libs/domain/runs/state';
import { effectIn } from '#libs/domain/tools/catalog';
import { canonical } from '#libs/event-log/format';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { toolUseIn } from '#libs/transcripts/reader';
import { callList } from '#projections/tools/projection';

/** What a run left of its calls. An erased piece is null. */
export interface Traces {
  listed: string[];
  gateway: { tool: string; arguments: { value: unknown } | null }[];
  transcript: (unknown[] | null)[];
}

export interface Calls {
  /** Each call's arguments as canonical text, sorted. */
  byTool: Map<string, string[]>;
  isWhole: boolean;
}

const MOST_CALLS = 10_000;

export function tracesOf(views: Snapshot, id: string): Sealable<Traces> {
  const run = findRun(views, id);
  const transcript: Sealable<unknown[] | null>[] = [];
  for (let first = 0; first < run.steps;) {
    const { count, steps } = views.get(stepBatches, [id, first])!;
    transcript.push(sealed<unknown[]>(steps));
    first += count;
  }
  const gateway = views
    .list(callList, { where: { run: id }, limit: MOST_CALLS })
    .flatMap(({ record: { tool, arguments: seal } }) =>
      tool === null ? [] : [{ tool, arguments: sealed(seal, (value: unknown) => ({ value })) }],
    );
  return { listed: pinnedManifest(views, run).tools, gateway, transcript };
}

/** The gateway's record of a tool comes first, so that a call that is in the transcript too counts once. */
export function callsIn(
  views: Snapshot,
  { listed, gateway, transcript }: Traces,
  toolOf: (called: string) => string,
): Calls {
  const use = toolUseIn(transcript.flatMap((steps) => steps ?? []));
  const seen = new Set(gateway.map(({ tool }) => tool));
  // The gateway turns down a tool of the catalog that the revision does not list.
  const couldBeMade = (tool: string): boolean => listed.includes(tool) || effectIn(views, tool) === undefined;
  const told = use.calls
    .map((call) => ({ tool: toolOf(call.name), arguments: { value: call.arguments } }))
    .filter(({ tool }) => !seen.has(tool) && couldBeMade(tool));
  const byTool = new Map<string, string[]>();
  for (const { tool, arguments: given } of [...gateway, ...told]) {
    if (!byTool.has(tool)) byTool.set(tool, []);
    byTool.get(tool)!.push(canonical(given?.value ?? {}));
  }
  for (const all of byTool.values()) all.sort();
  const isErased = transcript.includes(null) || gateway.some((call) => call.arguments === null);
  return { byTool, isWhole: !isErased && use.firstUnread === undefined };
}
