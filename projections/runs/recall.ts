import type { Event } from '#libs/domain/kernel/event';
import { isRealWrite } from '#libs/domain/calls/state';
import type { Fold } from '#libs/domain/kernel/fold';
import { type Records, type Table, table, update } from '#libs/domain/kernel/state';
import { isProduction, runs } from '#libs/domain/runs/state';
import type { ToldCalls } from '#libs/domain/runs/told-calls';
import type { JudgedRun } from './judging.js';

/** A run in this view, with what the recall list counts and finds it by. */
export interface RecalledRun extends JudgedRun {
  told?: ToldCalls[];
  /** Its transcript may tell of more calls: a step is of no known form, or was recorded before calls were noted. */
  unread?: 'unknown-form' | 'unnoted';
  /** The tools that the gateway refused it, or made it wait for. */
  heldBack?: string[];
  erased?: true;
}

export const recalledRuns = runs as Table<[id: string], RecalledRun>;

export const NO_RUNS = { runs: 0, users: 0, writes: 0, transcriptWrites: 0, stale: 0, unread: 0, erased: 0 };
type Totals = typeof NO_RUNS;

export const recallTotals = table<[agent: string, revision: number], Totals>('recall_totals');
export const recalledUsers = table<[agent: string, revision: number, user: string], true>('recalled_users');

/** Where the gateway has met a tool in a run, its record is the truth, and the transcript only repeats it. */
export function onlyTold({ told = [], tools = [], heldBack = [] }: RecalledRun): ToldCalls[] {
  return told.filter(({ tool }) => tool === undefined || !(tools.includes(tool) || heldBack.includes(tool)));
}

/** A tool whose effect is not known may write. */
export function mayWrite({ effect }: Pick<ToldCalls, 'effect'>): boolean {
  return effect !== 'read';
}

/** Members of the list's set of tools. No tool's name has a space. */
export const toldMember = (toolOrHash: string): string => `told ${toolOrHash}`;
export const UNNOTED_MEMBER = 'not noted';

export function toldMembers(run: RecalledRun): string[] {
  const members = new Set(onlyTold(run).map(({ tool, name }) => toldMember(tool ?? name)));
  return run.unread === 'unnoted' ? [...members, UNNOTED_MEMBER] : [...members];
}

function count(state: Records, { agent, pin }: RecalledRun, changes: Partial<Totals>): void {
  const counters = (Object.keys(changes) as (keyof Totals)[]).filter((counter) => changes[counter]);
  if (counters.length === 0) return;
  const totals = { ...(state.get(recallTotals, [agent, pin!.revision]) ?? NO_RUNS) };
  for (const counter of counters) totals[counter] += changes[counter]!;
  state.put(recallTotals, [agent, pin!.revision], totals);
}

export function toldWritesOf(run: RecalledRun): number {
  return onlyTold(run).reduce((sum, calls) => sum + (mayWrite(calls) ? calls.count : 0), 0);
}

function recalled(state: Records, id: string): RecalledRun | undefined {
  const run = state.get(recalledRuns, [id]);
  return run?.start && isProduction(run) ? run : undefined;
}

function change(state: Records, before: RecalledRun, changes: Partial<RecalledRun>): void {
  const after = { ...before, ...changes };
  update(state, recalledRuns, [before.id], changes);
  count(state, before, {
    transcriptWrites: toldWritesOf(after) - toldWritesOf(before),
    unread: Number(!before.unread && !!after.unread),
    erased: Number(!before.erased && !!after.erased),
  });
}

function begin(state: Records, { data }: Event<'RunStarted' | 'RunReported'>): void {
  const run = recalled(state, data.run);
  if (!run) return;
  const user = run.labels?.hashes?.user;
  const isNew = user !== undefined && !state.get(recalledUsers, [data.agent, data.revision, user]);
  if (isNew) state.put(recalledUsers, [data.agent, data.revision, user], true);
  count(state, run, { runs: 1, users: Number(isNew), stale: Number(!!run.stale) });
}

function tell(state: Records, { data }: Event<'RunStepsRecorded' | 'RunReported'>): void {
  const run = (data.told !== undefined || data.unread) && recalled(state, data.run);
  if (!run) return;
  const told = new Map(run.told?.map((calls) => [calls.name, calls]));
  for (const calls of data.told ?? []) {
    const earlier = told.get(calls.name);
    told.set(calls.name, earlier ? { ...earlier, count: earlier.count + calls.count } : calls);
  }
  const unread = data.told === null ? 'unnoted' : (run.unread ?? (data.unread && 'unknown-form'));
  change(state, run, { told: [...told.values()], unread });
}

function holdBack(state: Records, run: RecalledRun | undefined, tool: string): void {
  if (run && !run.heldBack?.includes(tool)) change(state, run, { heldBack: [...(run.heldBack ?? []), tool] });
}

/** It goes before `toolUseFold`, so that it sees which tools the run had called until this call. */
export const recallFold: Fold = {
  RunStarted: begin,
  RunStepsRecorded: tell,
  RunReported(state, event) {
    begin(state, event);
    tell(state, event);
  },
  ApprovalRequested: (state, { data }) => holdBack(state, recalled(state, data.run), data.tool),
  ToolCalled(state, { data }) {
    const run = recalled(state, data.run);
    if (!run || data.tool === null) return;
    if (data.handling === 'refused') return holdBack(state, run, data.tool);
    const repeated = toldWritesOf(run) - toldWritesOf({ ...run, tools: [...(run.tools ?? []), data.tool] });
    count(state, run, { writes: Number(isRealWrite(data)), transcriptWrites: -repeated });
  },
  ContentErased(state, { data }) {
    for (const id of data.runs ?? []) {
      const run = recalled(state, id);
      if (run) change(state, run, { erased: true });
    }
  },
};
