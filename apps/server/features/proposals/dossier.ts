import { isUtf8 } from 'node:buffer';
import type { Configuration } from '#libs/configuration/schema';
import { files } from '#libs/domain/files/state';
import { type Sealable, sealed } from '#libs/domain/kernel/sealed';
import { recorded, type StateReader } from '#libs/domain/kernel/state';
import { leftBy } from '#libs/domain/releases/known-good';
import { activeRevision, findRevision, lineages } from '#libs/domain/revisions/state';
import { findRun, stepBatches } from '#libs/domain/runs/state';
import type { Redactor } from '#libs/redaction/redactor';
import { presentVerdicts } from '#projections/evaluations/present-run';
import { bytesOf, presentSummary } from '#projections/revisions/present';
import type { Reading } from '../../platform/content/reading.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

/** In characters: of one step or value, of the transcript as the reviser first sees it, and of one tool's answer. */
const VALUE_LENGTH = 4000;
const TRANSCRIPT_LENGTH = 60_000;
const PAGE_LENGTH = 20_000;
const LISTED_REVISIONS = 30;

interface Step {
  index: number;
  step: unknown;
}

function shortened(value: unknown): unknown {
  const text = JSON.stringify(value) ?? '';
  if (text.length <= VALUE_LENGTH) return value;
  const [start, end] = [text.slice(0, VALUE_LENGTH / 2), text.slice(-VALUE_LENGTH / 2)];
  return `${start}[… ${text.length - VALUE_LENGTH} characters cut …]${end}`.toWellFormed();
}

function page(text: string, offset: number): string {
  const end = offset + PAGE_LENGTH;
  const cut = end < text.length ? `[… ${text.length - end} characters cut. Read on with offset ${end} …]` : '';
  return text.slice(offset, end).toWellFormed() + cut;
}

/** All that the reviser may read of one agent. Secrets are removed before any cut, which could split one. */
export class Dossier {
  constructor(
    private readonly workspace: Workspace,
    private readonly reading: Reading,
    readonly redactor: Redactor,
    private readonly agent: string,
    private readonly origin: string | undefined,
  ) {}

  private get state(): StateReader {
    return this.workspace.writer.state;
  }

  async read<Value>(what: string, value: Sealable<Value>): Promise<Value> {
    return this.redactor.redact(await this.reading.open<Value>(what, value));
  }

  /** The origin run, with the start and the end of its transcript. */
  async run(): Promise<object | undefined> {
    if (this.origin === undefined) return undefined;
    const { id, status, reason, pin, labels, input, output } = findRun(this.state, this.origin);
    const [first, last]: [Step[], (Step & { length: number })[]] = [[], []];
    let [firstLength, lastLength] = [0, 0];
    for await (const step of this.steps(0)) {
      const length = Math.min(JSON.stringify(step).length, VALUE_LENGTH);
      if ((firstLength += length) <= TRANSCRIPT_LENGTH / 2) first.push(step);
      else {
        last.push({ ...step, length });
        for (lastLength += length; lastLength > TRANSCRIPT_LENGTH / 2;) lastLength -= last.shift()?.length ?? 0;
      }
    }
    const seen = await this.read<Record<'variables' | 'input' | 'output' | 'evaluation', unknown> & { kept: Step[] }>(
      'the run',
      {
        variables: sealed(labels?.seals.variables),
        input: sealed(input),
        output: sealed(output),
        evaluation: presentVerdicts(this.state, id),
        kept: [...first, ...last],
      },
    );
    const transcript: unknown[] = seen.kept.map(({ index, step }) => ({ index, step: shortened(step) }));
    const resumesAt = last[0]?.index ?? 0;
    if (resumesAt > first.length)
      transcript.splice(first.length, 0, `[… steps ${first.length} to ${resumesAt - 1} cut …]`);
    return {
      status,
      reason,
      revision: pin?.revision,
      variables: shortened(seen.variables) ?? undefined,
      input: shortened(seen.input),
      transcript,
      output: shortened(seen.output),
      evaluation: shortened(seen.evaluation),
    };
  }

  async step(index: number, offset: number): Promise<string | undefined> {
    for await (const found of this.steps(index)) return page(JSON.stringify(await this.redactor.redact(found)), offset);
    return undefined;
  }

  async file(
    { files: own = [], skills = [] }: Configuration,
    name: string,
    offset: number,
  ): Promise<string | undefined> {
    const attached = [...own, ...skills.flatMap((skill) => skill.files ?? [])].find((each) => each.name === name);
    const file = attached && this.state.get(files, [attached.file]);
    if (!file) return undefined;
    const bytes = await this.reading.open<Buffer>('a file', bytesOf(file));
    return isUtf8(bytes) ? page(await this.redactor.redact(bytes.toString()), offset) : 'This file is not UTF-8 text.';
  }

  /** Newest first. Drafts are somebody's unfinished work, and no part of its history. */
  async history(before: number | undefined): Promise<string> {
    const { latest } = recorded(this.state, lineages, [this.agent]);
    const listed: object[] = [];
    let number = Math.min(latest, (before ?? Infinity) - 1);
    for (; number > 0 && listed.length < LISTED_REVISIONS; number--) {
      const revision = findRevision(this.state, this.agent, number);
      const { state, name, description, activatedAt } = presentSummary(this.state, revision, {});
      if (state !== 'draft')
        listed.push({ number, name, description, activatedAt, leftBy: leftBy(this.state, revision) });
    }
    const revisions = (await this.read<object[]>('the history', listed)).map(shortened);
    return JSON.stringify({ active: activeRevision(this.state, this.agent).number, revisions, more: number > 0 });
  }

  async revision(number: number, offset: number): Promise<string> {
    const { config } = findRevision(this.state, this.agent, number);
    return page(JSON.stringify(await this.read<unknown>('a configuration', sealed(config))), offset);
  }

  private async *steps(from: number): AsyncGenerator<Step, void> {
    const { origin } = this;
    if (origin === undefined) return;
    let batch = this.state.get(stepBatches, [origin, 0]);
    for (; batch; batch = this.state.get(stepBatches, [origin, batch.first + batch.count])) {
      const { first, count } = batch;
      if (first + count <= from) continue;
      const steps = await this.reading.open<unknown[] | null>('the transcript', sealed<unknown[]>(batch.steps));
      for (let index = Math.max(first, from); index < first + count; index++)
        yield { index, step: steps ? steps[index - first] : '[erased]' };
    }
  }
}
