import type * as api from '#libs/api/routes/audit/recall';
import type { Manifest } from '#libs/configuration/candidate';
import { listedName } from '#libs/configuration/tool-names';
import type { Call } from '#libs/domain/calls/state';
import { type Piece, type Sealable, Sealed, sealed } from '#libs/domain/kernel/sealed';
import { stepBatches } from '#libs/domain/runs/state';
import { noteTelling, toolMeant } from '#libs/domain/runs/told-calls';
import type { Snapshot } from '#libs/projection-runner/snapshot';
import { callsWithOutcomes } from '#libs/transcripts/outcomes';
import { type Hasher, hashToolName, tellingOf } from '#libs/transcripts/telling';
import { severitiesOf } from '#projections/runs/judging';
import { mayWrite, onlyTold, type RecalledRun } from '#projections/runs/recall';
import { callList } from '#projections/tools/projection';

const MOST_CALLS = 10_000;

/** Reads the runs of one revision for its recall list. */
export class RecallReader {
  constructor(
    private readonly views: Snapshot,
    private readonly keys: Hasher,
    private readonly manifest: Manifest,
  ) {}

  present(run: RecalledRun): Sealable<api.RecalledRun> {
    const { user, conversation } = run.labels?.seals ?? {};
    const made = this.realWritesOf(run);
    // Most transcripts are known to add nothing, and stay closed.
    const transcript = run.unread === 'unnoted' || onlyTold(run).some(mayWrite) ? this.transcriptOf(run) : [];
    const writes = new Sealed([...made.map((call) => call.arguments), ...transcript], (pieces) => [
      ...made.map(({ tool, status, effect }, index): api.RecalledWrite => ({
        tool,
        arguments: pieces[index]?.value ?? null,
        status: status as api.RecalledWrite['status'],
        source: 'gateway',
        effect,
      })),
      ...this.toldWrites(run, pieces.slice(made.length)),
    ]);
    return {
      run: run.id,
      user: sealed<string>(user),
      conversation: sealed<string>(conversation),
      case: run.case ?? null,
      issues: severitiesOf(run) ?? null,
      writes,
      status: run.status,
      source: run.source,
      mode: run.start!.mode,
      startedAt: run.start!.at,
      stale: run.stale ?? false,
      unread: run.unread !== undefined,
      erased: run.erased ?? false,
    };
  }

  realWritesOf({ id, tools }: RecalledRun): Call[] {
    if (!tools?.length) return [];
    return this.views
      .list(callList, { where: { run: id, realWrite: 1 }, limit: MOST_CALLS })
      .map(({ record }) => record);
  }

  /** A tool's name in the catalog, and then the hashes of what a transcript may call it. */
  namesOf(tool: string): string[] {
    const called = [tool, tool.replaceAll('.', '_'), listedName(tool)];
    return [toolMeant(this.views, this.manifest, tool) ?? tool, ...called.map((name) => hashToolName(this.keys, name))];
  }

  /** Whether it called a tool for real, which goes by any of these names or hashes. */
  called(run: RecalledRun, names: string[]): Sealable<boolean> {
    const isTold = (told: RecalledRun): boolean =>
      onlyTold(told).some(({ tool, name }) => names.includes(tool ?? name));
    const isReal = (): boolean =>
      this.views
        .list(callList, { where: { run: run.id }, limit: MOST_CALLS })
        .some(({ record }) => record.handling === 'real' && names.includes(record.tool!));
    if (isTold(run) || isReal()) return true;
    return run.unread === 'unnoted' && new Sealed(this.transcriptOf(run), (pieces) => isTold(this.noted(run, pieces)));
  }

  private transcriptOf({ id, steps }: RecalledRun): string[] {
    const seals: string[] = [];
    for (let first = 0; first < steps;) {
      const batch = this.views.get(stepBatches, [id, first])!;
      seals.push(batch.steps);
      first += batch.count;
    }
    return seals;
  }

  /** The run as it would be if its calls had been noted when they were recorded. */
  private noted(run: RecalledRun, transcript: (Piece | undefined)[]): RecalledRun {
    if (run.unread !== 'unnoted') return run;
    const telling = tellingOf(this.keys, stepsIn(transcript));
    return { ...run, told: noteTelling(this.views, this.manifest, telling, 'claimed').told };
  }

  /** What the log noted says which calls count, so the list agrees with its totals, after an erasure too. */
  private toldWrites(run: RecalledRun, transcript: (Piece | undefined)[]): api.RecalledWrite[] {
    const noted = onlyTold(this.noted(run, transcript)).filter(mayWrite);
    const left = new Map(noted.map((calls) => [calls.name, { ...calls }]));
    const read = callsWithOutcomes(stepsIn(transcript)).flatMap(({ call, outcome }): api.RecalledWrite[] => {
      const calls = left.get(hashToolName(this.keys, call.name));
      if (!calls) return [];
      calls.count--;
      const { tool = call.name, effect = null } = calls;
      return [{ tool, arguments: call.arguments, status: outcome, source: 'transcript', effect }];
    });
    const erased = [...left.values()].flatMap(({ tool = null, effect = null, count }) =>
      Array.from({ length: count }, (): api.RecalledWrite => ({
        tool,
        arguments: null,
        status: 'unknown',
        source: 'transcript',
        effect,
      })),
    );
    return [...read, ...erased];
  }
}

function stepsIn(transcript: (Piece | undefined)[]): unknown[] {
  return transcript.flatMap((piece) => (piece?.value ?? []) as unknown[]);
}
