import type { Subject } from '#libs/checks/plain';
import type { Configuration, Criterion } from '#libs/configuration/schema';
import type { Judge } from '#libs/domain/evaluations/events';
import { evaluations, owedBy, withAdded } from '#libs/domain/evaluations/state';
import { type Seal, Sealed } from '#libs/domain/kernel/sealed';
import { recorded, type RecordReader } from '#libs/domain/kernel/state';
import { versions } from '#libs/domain/revisions/state';
import { findRun, stepBatches } from '#libs/domain/runs/state';
import { toolUseIn } from '#libs/transcripts/reader';
import { Reading } from '../../platform/content/reading.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

/** A run cannot be judged, and trying again would not help. */
export class Unjudgeable extends Error {}

function erased(what: string): Unjudgeable {
  return new Unjudgeable(`The run's ${what} was erased.`);
}

export type OwedCriterion = Criterion & { id: string };

/** What a completed run is judged on. To judge what is left after an erasure would give wrong verdicts, so that throws. */
export class Evidence {
  private readonly reading: Reading;

  constructor(
    private readonly workspace: Workspace,
    private readonly run: string,
  ) {
    this.reading = new Reading(workspace.content);
  }

  owedIds(judge: Judge): string[] {
    const { state } = this.workspace.writer;
    return owedBy(state, recorded(state, evaluations, [this.run]), judge);
  }

  async criteria(ids: string[]): Promise<OwedCriterion[]> {
    const { state } = this.workspace.writer;
    const { agent, revision, version } = recorded(state, evaluations, [this.run]);
    const { config } = recorded(state, versions, [agent, revision, version]);
    const { criteria = [] } = (await this.open('configuration', config)) as Configuration;
    const added = (await this.open('criteria', findRun(state, this.run).addedCriteria)) as Criterion[] | null;
    return withAdded(criteria, added ?? undefined).filter((criterion): criterion is OwedCriterion =>
      ids.includes(criterion.id ?? ''),
    );
  }

  piece(name: 'input' | 'output'): Promise<unknown> {
    return this.open(name, findRun(this.workspace.writer.state, this.run)[name]);
  }

  /** The criteria may speak of them. Undefined if the run has none. */
  async variables(): Promise<unknown> {
    const { labels } = findRun(this.workspace.writer.state, this.run);
    return (await this.open('set of variables', labels?.seals.variables)) ?? undefined;
  }

  /** Through the gateway, or by the transcript's word. */
  async toolUse(): Promise<Omit<Subject, 'output'>> {
    const tools = new Set(findRun(this.workspace.writer.state, this.run).tools);
    const answered = new Set<string>();
    let firstUnread: number | undefined;
    let first = 0;
    for await (const steps of this.transcript()) {
      const use = toolUseIn(steps);
      for (const { name } of use.calls) tools.add(name);
      for (const name of use.answered) answered.add(name);
      if (use.firstUnread !== undefined) firstUnread ??= first + use.firstUnread;
      first += steps.length;
    }
    return { tools: [...tools], answered: [...answered], firstUnread };
  }

  /** A report's steps at a time, since a transcript has no limit as a whole. */
  async *transcript(): AsyncGenerator<unknown[], void> {
    const { state } = this.workspace.writer;
    for (
      let batch = state.get(stepBatches, [this.run, 0]);
      batch;
      batch = state.get(stepBatches, [this.run, batch.first + batch.count])
    ) {
      yield (await this.open('transcript', batch.steps)) as unknown[];
    }
  }

  /** Why no verdict may go on record, if a piece was erased after it was read: a reason could quote it. */
  lossIn(state: RecordReader): Unjudgeable | undefined {
    const lost = this.reading.lossIn(state);
    return lost === undefined ? undefined : erased(lost);
  }

  private async open(what: string, seal: Seal | undefined): Promise<unknown> {
    if (seal === undefined) return null;
    const piece = await this.reading.open<{ value: unknown } | undefined>(what, new Sealed([seal], ([found]) => found));
    if (!piece) throw erased(what);
    return piece.value;
  }
}
