import type { ToolActions } from '#libs/api/routes/trials';
import { sameValue } from '#libs/configuration/normalise';
import type { Effect } from '#libs/domain/tools/events';
import type { Calls } from './calls.js';

/** A tool outside the catalog may write, so it stands before those that are known to read. */
const ORDER: (Effect | null)[] = ['destructive', 'write', null, 'read'];

/** Sums up how the two sides' calls differ, an example at a time. */
export class ActionDiff {
  private readonly tools = new Map<string, ToolActions>();
  unreadRuns = 0;

  constructor(private readonly effectOf: (tool: string) => Effect | undefined) {}

  add(example: string, base: Calls, candidate: Calls): void {
    this.unreadRuns += Number(!base.isWhole) + Number(!candidate.isWhole);
    for (const tool of new Set([...base.byTool.keys(), ...candidate.byTool.keys()])) {
      const [before, after] = [base.byTool.get(tool) ?? [], candidate.byTool.get(tool) ?? []];
      const sums = this.sumsOf(tool);
      sums.base += before.length;
      sums.candidate += after.length;
      sums.onlyCandidate += Number(before.length === 0);
      sums.onlyBase += Number(after.length === 0);
      if (after.length > before.length) sums.added.push(example);
      else if (after.length < before.length) sums.dropped.push(example);
      else if (!sameValue(before, after)) sums.changed.push(example);
    }
  }

  /** Writes first, and then those that differ most. */
  sorted(): ToolActions[] {
    const differences = ({ added, dropped, changed }: ToolActions): number =>
      added.length + dropped.length + changed.length;
    return [...this.tools.values()].sort(
      (left, right) =>
        ORDER.indexOf(left.effect) - ORDER.indexOf(right.effect) ||
        differences(right) - differences(left) ||
        (left.tool < right.tool ? -1 : 1),
    );
  }

  private sumsOf(tool: string): ToolActions {
    const effect = this.effectOf(tool) ?? null;
    const none = { base: 0, candidate: 0, added: [], dropped: [], changed: [], onlyCandidate: 0, onlyBase: 0 };
    if (!this.tools.has(tool)) this.tools.set(tool, { tool, effect, ...none });
    return this.tools.get(tool)!;
  }
}
