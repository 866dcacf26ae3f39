import type { Fold } from '../kernel/fold.js';
import { type RecordReader, table } from '../kernel/state.js';
import { type Caller, inReach } from './caller.js';

const openToAssistants = table<[], string[]>('open_to_assistants');

export const assistantAccessFold: Fold = {
  SettingsChanged(state, { data: { agent, settings } }) {
    if (settings.assistantAccess === undefined) return;
    const others = (state.get(openToAssistants, []) ?? []).filter((name) => name !== agent);
    state.put(openToAssistants, [], settings.assistantAccess ? [...others, agent] : others);
  },
};

/** A member's assistant is that member, as if with a token scoped to the agents whose assistant access is on. */
export function assistantOf(state: RecordReader, member: Caller): Caller {
  return {
    ...member,
    agents: inReach(member, state.get(openToAssistants, []) ?? []),
    via: 'assistant',
    signedIn: undefined,
  };
}
