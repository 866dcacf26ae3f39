import type { Context, Decision } from '../kernel/decision.js';
import type { Fold } from '../kernel/fold.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader, table } from '../kernel/state.js';
import { origin } from '../workspace/state.js';

const restores = table<[], { suffix?: string; restoredSince: boolean }>('restores');

export const originFold: Fold<'LogRestored' | 'OriginChanged'> = {
  LogRestored: (state) => state.put(restores, [], { ...state.get(restores, []), restoredSince: true }),
  OriginChanged: (state, { data: { suffix } }) => state.put(restores, [], { suffix, restoredSince: false }),
};

/** The first line of a log's checkpoints, and the name of its key. A witness holds each origin to one history. */
export function originOf(state: RecordReader, workspace: string): string {
  const suffix = state.get(restores, [])?.suffix;
  return `revline/${encodeURIComponent(workspace)}/${recorded(state, origin, []).log}${suffix ? `/${suffix}` : ''}`;
}

export function mayChangeOrigin(state: RecordReader): boolean {
  return state.get(restores, [])?.restoredSince === true;
}

/** The suffix is random, since a later restore may undo this event, and no origin may be used twice. */
export function* changeOrigin({ state, newId }: Context): Decision {
  if (!mayChangeOrigin(state)) {
    throw new Refusal(
      'not-restored',
      'No restore is on record under the present origin. If the log came from a backup, start once with --restored REASON.',
    );
  }
  yield { type: 'OriginChanged', data: { suffix: newId() } };
}
