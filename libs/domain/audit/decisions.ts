import { LIMITS } from '#libs/configuration/limits';
import type { Context, Decision } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import type { DataOf } from '../kernel/event.js';
import { Refusal } from '../kernel/refusal.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, scanAll } from '../kernel/state.js';
import { inputsOf, withdraw } from '../queues/decisions.js';
import { cases } from '../queues/state.js';
import { credentials } from '../tools/credentials.js';
import { usesIn } from './uses.js';

export interface Erasure {
  seals: Seal[];
  /** The runs whose events name any of them. */
  runs: string[];
  /** The cases that name any of them. */
  cases: string[];
  reason: string;
}

export function* erase(context: Context, erasure: Erasure, whatUsesIt: 'refuses' | 'stops' = 'refuses'): Decision {
  const { state, seal } = context;
  const seals = erasure.seals.filter((piece) => !isErased(state, piece));
  if (seals.length === 0) return;
  const [doomed, holders] = [new Set<Seal | undefined>(seals), new Set<string | undefined>(erasure.runs)];
  for (const use of [...usesIn(state)]) {
    if (!holders.has(use.run) && !use.seals.some((piece) => doomed.has(piece))) continue;
    if (whatUsesIt === 'refuses') throw new Refusal('content-in-use', use.objection);
    yield* use.stop(context);
  }
  for (const held of erasure.cases.map((id) => recorded(state, cases, [id])))
    if (inputsOf(held).some((piece) => doomed.has(piece))) yield* withdraw(held);
  const held = [...scanAll(state, credentials, [], ({ member, connector }) => [member, connector])];
  for (const { member, connector, encrypted } of held) {
    if (doomed.has(encrypted)) yield { type: 'CredentialRemoved', data: { member, connector } };
  }
  const note = seal({ reason: erasure.reason });
  for (let next = 0; next < Math.max(seals.length, erasure.runs.length); next += LIMITS.erasedPieces) {
    const part = (all: string[]): string[] => all.slice(next, next + LIMITS.erasedPieces);
    const runs = next < erasure.runs.length ? part(erasure.runs) : undefined;
    yield { type: 'ContentErased', data: { seals: part(seals), runs }, seals: { note } };
  }
}

export function* recordRestore({ seal }: Context, data: DataOf<'LogRestored'>, reason: string): Decision {
  yield { type: 'LogRestored', data, seals: { note: seal({ reason }) } };
}
