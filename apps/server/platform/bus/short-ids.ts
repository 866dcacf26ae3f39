import { isShortId } from '#libs/wording/words';
import { runsView } from '#projections/runs/projection';
import { fullRunId } from '#projections/runs/short-ids';
import type { Session } from './session.js';

/** The fields that name a run, or a list of them, in any route's input. */
const RUN_FIELDS = ['run', 'replayOf'] as const;
type Input = Partial<Record<(typeof RUN_FIELDS)[number], unknown>> | undefined;

export function hasShortIds(input: unknown): boolean {
  return RUN_FIELDS.some((field) => {
    const named = (input as Input)?.[field];
    return Array.isArray(named) ? named.some(isShortId) : isShortId(named);
  });
}

/** So no endpoint, and no event, ever meets a short id. */
export async function withFullIds<Given>({ workspace, caller, position }: Session, input: Given): Promise<Given> {
  const views = await workspace.views.at([runsView], position);
  const full = (id: unknown): unknown => (isShortId(id) ? fullRunId(views, caller, id) : id);
  const resolved = { ...(input as Input) };
  for (const field of RUN_FIELDS) {
    const named = resolved[field];
    if (named !== undefined) resolved[field] = Array.isArray(named) ? named.map(full) : full(named);
  }
  return resolved as Given;
}
