import { agents } from '../agents/state.js';
import { calls } from '../calls/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { isErased } from '../kernel/erased.js';
import type { Seal } from '../kernel/sealed.js';
import { recorded, scanAll, type StateReader } from '../kernel/state.js';
import { cases } from '../queues/state.js';
import { erasedRuns } from '../runs/forgotten.js';
import { triggers } from '../scheduling/trigger-state.js';
import { erase } from './decisions.js';
import type { User } from './users.js';
import { usesIn } from './uses.js';

/** A piece that is to go, and what names it. */
export interface Doomed {
  seal: Seal;
  runs: string[];
  cases: string[];
  calls: string[];
  agents: string[];
}

export interface Batch {
  /** The runs that are to go whole, with their pieces. */
  runs: Map<string, Seal[]>;
  pieces: Doomed[];
  reason: string;
  /** Of the user or the conversation. Without one, the runs go for their age. */
  hash?: string;
}

/** What kept a piece or an open run from being erased. */
export type Kept = Map<string, User[]>;

function usersIn(state: StateReader): Kept {
  const users: Kept = new Map();
  const add = (key: string | undefined, user: User): void => {
    if (key !== undefined && users.get(key)?.at(-1) !== user) users.set(key, [...(users.get(key) ?? []), user]);
  };
  for (const { seals, run, user } of usesIn(state)) for (const key of [...seals, run]) add(key, user);
  for (const { id, labels } of scanAll(state, triggers, [], ({ id }) => [id]))
    for (const seal of Object.values(labels?.seals ?? {})) add(seal, { kind: 'webhook', id });
  return users;
}

function usersOf(state: StateReader, users: Kept, piece: Doomed, isForAge: boolean): User[] {
  const each = (kind: User['kind'], ids: string[], uses: (id: string) => boolean): User[] =>
    ids.filter(uses).map((id) => ({ kind, id }));
  const isOpenCase = (id: string): boolean => !['completed', 'failed'].includes(recorded(state, cases, [id]).status);
  return [
    ...[piece.seal, ...piece.runs].flatMap((key) => users.get(key) ?? []),
    ...each('write', piece.calls, (id) => ['in-flight', 'unknown'].includes(recorded(state, calls, [id]).status)),
    ...each('legal-hold', piece.agents, (name) => state.get(agents, [name])?.settings.legalHold === true),
    // A person's waiting case is withdrawn instead.
    ...each('case', isForAge ? piece.cases : [], isOpenCase),
  ];
}

/** Erases what nothing uses, and returns the rest. */
export function* eraseUnused(context: Context, { runs, pieces, reason, hash }: Batch): Decision<Kept> {
  const { state } = context;
  const users = usersIn(state);
  const kept: Kept = new Map();
  const free = pieces.filter((piece) => {
    if (isErased(state, piece.seal)) return false;
    const own = usersOf(state, users, piece, hash === undefined);
    if (own.length > 0) kept.set(piece.seal, own);
    return own.length === 0;
  });
  const whole = [...runs].flatMap(([run, seals]) => {
    const open = users.get(run);
    if (open) kept.set(run, open);
    const mark = state.get(erasedRuns, [run]);
    const isMarked = mark === 'person' || (mark === 'age' && hash === undefined);
    // A piece that outlives an old run goes later, and must not keep the run open to new comments.
    return open || isMarked || (hash !== undefined && seals.some((seal) => kept.has(seal))) ? [] : run;
  });
  const holders = (kind: 'runs' | 'cases'): string[] => [...new Set(free.flatMap((piece) => piece[kind]))];
  yield* erase(context, {
    seals: free.map(({ seal }) => seal),
    runs: holders('runs'),
    cases: holders('cases'),
    reason,
  });
  const inUseBy = hash === undefined ? [] : [...new Set([...kept.values()].flat().map(({ id }) => id))];
  if (free.length + whole.length + inUseBy.length > 0)
    yield { type: 'RunsErased', data: { runs: whole, pieces: free.length, hash, inUseBy } };
  return kept;
}
