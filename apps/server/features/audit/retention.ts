import {
  type Aged,
  finishSweep,
  hasAged,
  isOutdated,
  type Progress,
  RECORDINGS,
  RETENTION_TIMER,
  type Sweep,
  sweepDue,
} from '#libs/domain/audit/by-age';
import { eraseUnused, type Kept } from '#libs/domain/audit/clearing';
import { sealsInUse } from '#libs/domain/audit/uses';
import type { Seal } from '#libs/domain/kernel/sealed';
import { runs } from '#libs/domain/runs/state';
import { count } from '#libs/wording/words';
import { agentOf, timeline } from '#projections/timeline/projection';
import type { SystemContext } from '../../platform/bus/endpoint.js';
import { runOf } from '../../platform/content/holders.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { whenDue } from '../../platform/timers/when-due.js';
import { commitErasure, RUNS_AT_ONCE } from './erasure-commit.js';
import { PieceFinder } from './piece-finder.js';

/** Then its progress goes on record, so that a restart loses little. */
const BATCHES_AT_ONCE = 40;

/** Erases one agent's runs that have aged. */
class AgentSweep {
  /** What is in use, by its seal or as an open run, and a run to come back to for it. */
  private readonly kept = new Map<string, string>();

  constructor(
    private readonly system: SystemContext,
    private readonly finder: PieceFinder,
    private readonly sweep: Sweep,
    private readonly aged: Aged,
  ) {}

  async run(): Promise<Progress & { isCutShort: boolean }> {
    const { finder, sweep, aged } = this;
    const { agent, before } = aged;
    for (let next = 0; next < aged.kept.length; next += RUNS_AT_ONCE)
      await this.erase(aged.kept.slice(next, next + RUNS_AT_ONCE));
    let [through, isCutShort] = [aged.through, true];
    for (let batch = 0; isCutShort && batch < BATCHES_AT_ONCE; batch++) {
      const slice = { after: through, before, limit: RUNS_AT_ONCE };
      const events = await finder.read(
        finder.views.reader(timeline).positions({ agent, type: [...RECORDINGS] }, slice),
      );
      const young = events.findIndex((event) => !hasAged(sweep, aged, event));
      const old = young < 0 ? events : events.slice(0, young);
      if (old.length > 0) await this.erase(old.map((event) => runOf(event)!));
      through = old.at(-1)?.position ?? through;
      isCutShort = old.length === RUNS_AT_ONCE;
    }
    return { agent, through, kept: [...new Set(this.kept.values())], isCutShort };
  }

  private async erase(ids: string[]): Promise<void> {
    const { system, sweep, aged } = this;
    // A sweep may be long, and a run may have been replayed since it began.
    const finder = await PieceFinder.at(system.workspace, await system.workspace.writer.head());
    const events = await finder.eventsOf(ids);
    const pieces = finder.piecesByRun(ids, events);
    const inUse = sealsInUse(system.workspace.writer.state);
    const unused = new Map([...pieces].map(([run, seals]) => [run, seals.filter((seal) => !inUse.has(seal))]));
    const doomed = await finder.doom(unused, [], events);
    const younger = await this.youngerAmong(
      doomed.flatMap((piece) => piece.runs),
      new Set(ids),
    );
    const batch = {
      runs: pieces,
      // A younger run's own turn takes those.
      pieces: doomed.filter((piece) => !piece.runs.some((run) => younger.has(run))),
      reason: `Older than ${count(aged.days, 'day')}.`,
    };
    const kept = await commitErasure<Kept | undefined>(system, function* (context) {
      return isOutdated(context.state, sweep) ? undefined : yield* eraseUnused(context, batch);
    });
    for (const [run, seals] of pieces) {
      const left: Seal[] = [run, ...seals].filter((key) => !kept || kept.has(key) || inUse.has(key));
      for (const key of left) this.kept.set(key, run);
    }
  }

  /** By the period of each one's own agent. */
  private async youngerAmong(holders: string[], old: Set<string>): Promise<Set<string | undefined>> {
    const { system, finder, sweep } = this;
    const others = [...new Set(holders)].filter((id) => !old.has(id));
    const events = await finder.read(
      others.flatMap((id) => system.workspace.writer.state.get(runs, [id])?.position ?? []),
    );
    const periods = new Map<string | null, Aged>(sweep.agents.map((aged) => [aged.agent, aged]));
    return new Set(events.filter((event) => !hasAged(sweep, periods.get(agentOf(event)), event)).map(runOf));
  }
}

@Handlers()
export class Retention {
  readonly applyRetention = whenDue({
    kind: RETENTION_TIMER,
    concurrency: 1,
    async perform(system) {
      let sweep: Sweep | undefined;
      await system.run('@erasure', function* (context) {
        sweep = sweepDue(context);
        yield* [];
      });
      if (!sweep) return;
      const due = sweep;
      const finder = await PieceFinder.at(system.workspace, due.head);
      const moved: Progress[] = [];
      let goesOn = false;
      for (const aged of due.agents) {
        const { isCutShort, ...progress } = await new AgentSweep(system, finder, due, aged).run();
        if (progress.through !== aged.through || progress.kept.join() !== aged.kept.join()) moved.push(progress);
        goesOn ||= isCutShort;
      }
      await system.run('@erasure', (context) => finishSweep(context, due, moved, goesOn));
    },
  });
}
