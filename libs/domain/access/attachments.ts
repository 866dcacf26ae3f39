import type { Fold } from '../kernel/fold.js';
import { type RecordReader, type Records, table } from '../kernel/state.js';
import { sees } from './caller.js';

/** What belongs to the workspace, and a configuration names. */
type Kind = 'file' | 'queue';

/** The sets of agents to which it was given, each under the first of its agents. */
const givenTo = table<[kind: Kind, id: string, agent: string], string[][]>('attachments_given');

/**
 * Whether a scope covers an agent that has had it in a version, or the whole scope of a token that uploaded it.
 * To know its id is not enough: a token could attach another agent's to its own, and read it from there.
 */
export function mayAttach(state: RecordReader, agents: string[] | undefined, kind: Kind, id: string): boolean {
  const isCovered = (given: string[]): boolean => given.every((agent) => sees({ agents }, agent));
  return agents?.some((agent) => state.get(givenTo, [kind, id, agent])?.some(isCovered)) ?? true;
}

function give(state: Records, kind: Kind, id: string, agents: string[]): void {
  const [first] = agents;
  if (first === undefined || mayAttach(state, agents, kind, id)) return;
  state.put(givenTo, [kind, id, first], [...(state.get(givenTo, [kind, id, first]) ?? []), agents]);
}

export const attachmentFold: Fold = {
  FileStored: (state, { data: { file, agents = [] } }) => give(state, 'file', file, agents),
  RevisionSaved(state, { data: { agent, manifest } }) {
    for (const file of manifest.files) give(state, 'file', file, [agent]);
    for (const queue of manifest.queues) give(state, 'queue', queue, [agent]);
  },
};
