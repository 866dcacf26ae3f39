import { agents } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import type { DataOf } from '../kernel/event.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, scanAll, type StateReader } from '../kernel/state.js';
import { erasureRequests } from '../runs/forgotten.js';

export function heldAgents(state: StateReader): string[] {
  const all = [...scanAll(state, agents, [], ({ name }) => [name])];
  return all.filter(({ settings }) => settings.legalHold).map(({ name }) => name);
}

/** `held` are the agents under a legal hold that have runs of theirs. Returns the request's position. */
export function* requestErasure(
  { state, seal, now }: Context,
  who: Pick<DataOf<'ErasureRequested'>, 'label' | 'hash'>,
  held: string[],
  reason: string,
): Decision<number> {
  if (held.length > 0) {
    throw new Refusal(
      'legal-hold',
      `This ${who.label} has runs of "${held.join('", "')}", which a legal hold keeps, so nothing was erased. Ask again once an admin has lifted \`legalHold\`.`,
    );
  }
  const data = { ...who, before: new Date(now).toISOString() };
  yield { type: 'ErasureRequested', data, seals: { note: seal({ reason }) } };
  return recorded(state, erasureRequests, [who.hash]).position;
}
