import { agents } from '../agents/state.js';
import { credentials } from '../credentials/state.js';
import type { Context, Decision } from '../decision.js';
import type { DataOf } from '../events.js';
import { withdraw } from '../queues/decisions.js';
import { cases } from '../queues/state.js';
import { Refusal } from '../refusal.js';
import { activeRevision, findVersion, versions } from '../revisions/state.js';
import { openLeases } from '../runs/in-flight.js';
import { findRun } from '../runs/state.js';
import { waitingRuns } from '../runs/waiting.js';
import { schedules } from '../schedules/state.js';
import type { Seal } from '../sealed.js';
import { recorded, scanAll, type StateReader } from '../state.js';
import { offersIn } from '../tools/catalog.js';
import { isErased, piecesOf } from './state.js';

export interface Erasure {
  seals: Seal[];
  /** The runs whose events name any of them. */
  runs: string[];
  /** The cases whose input is among them. */
  cases: string[];
  reason: string;
}

export function* erase({ state, seal }: Context, erasure: Erasure): Decision {
  const seals = erasure.seals.filter((piece) => !isErased(state, piece));
  if (seals.length === 0) return;
  const doomed = new Set(seals);
  requireUnused(state, doomed, new Set(erasure.runs));
  for (const id of erasure.cases) yield* withdraw(recorded(state, cases, [id]));
  const held = [...scanAll(state, credentials, [], ({ member, connector }) => [member, connector])];
  for (const { member, connector, encrypted } of held) {
    if (doomed.has(encrypted)) yield { type: 'CredentialRemoved', data: { member, connector } };
  }
  yield { type: 'ContentErased', data: { seals }, seals: { note: seal({ reason: erasure.reason }) } };
}

function requireUnused(state: StateReader, doomed: Set<Seal>, holders: Set<string>): void {
  const isDoomed = (seal: Seal | undefined): boolean => seal !== undefined && doomed.has(seal);
  for (const { name } of scanAll(state, agents, [], ({ name }) => [name])) {
    const active = activeRevision(state, name);
    if (!piecesOf(state, findVersion(state, active)).some(isDoomed)) continue;
    throw new Refusal(
      'content-in-use',
      `Revision ${active.number} of "${name}" is active, and uses this content. Activate a revision without it first.`,
    );
  }
  for (const { id, agent, input } of scanAll(state, schedules, [], ({ id }) => [id])) {
    if (!isDoomed(input)) continue;
    throw new Refusal(
      'content-in-use',
      `Schedule ${id} of "${agent}" gives this input to each of its runs. Change it first, or name only the other pieces.`,
    );
  }
  for (const { connector, definitions } of offersIn(state)) {
    if (!isDoomed(definitions)) continue;
    throw new Refusal(
      'content-in-use',
      `Runs get these definitions with the tools of "${connector}". Change them in the connector and refresh it, or take it out of the operator's file.`,
    );
  }
  const open = [...openLeases(state).map(({ run }) => run), ...Array.from(waitingRuns.all(state), ({ id }) => id)];
  for (const id of open) {
    const { agent, input, pin } = findRun(state, id);
    const pinned = pin ? piecesOf(state, recorded(state, versions, [agent, pin.revision, pin.version])) : [];
    if (!holders.has(id) && ![input, ...pinned].some(isDoomed)) continue;
    throw new Refusal('content-in-use', `Run ${id} is open, and uses this content. Let it end, or interrupt it.`);
  }
}

export function* recordRestore({ seal }: Context, data: DataOf<'LogRestored'>, reason: string): Decision {
  yield { type: 'LogRestored', data, seals: { note: seal({ reason }) } };
}
