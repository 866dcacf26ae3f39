import { Inject, Injectable } from '@nestjs/common';
import type { Example, TrialSources } from '#libs/api/routes/trials';
import { Checker, CheckTurns } from '#libs/checks/checker';
import { pacer } from '#libs/clock/pacing';
import { criterionId } from '#libs/configuration/criteria';
import { LIMITS } from '#libs/configuration/limits';
import type { Criterion } from '#libs/configuration/schema';
import { may } from '#libs/domain/access/caller';
import { sourceHidden } from '#libs/domain/audit/source';
import { invalidField, refusalOf } from '#libs/domain/kernel/refusal';
import { RunSource } from '#libs/domain/runs/events';
import { isProduction } from '#libs/domain/runs/state';
import type { TrialRequest } from '#libs/domain/trials/starting';
import { canonical } from '#libs/event-log/format';
import { runList, runsView } from '#projections/runs/projection';
import type { Preparation, RequestContext } from '../../platform/bus/endpoint.js';
import type { Workspace } from '../../platform/workspaces/workspace.js';

const LAST_BY_DEFAULT = 20;

/** A run without its instructions would say nothing about them. */
export function requireClaimsWithSource({ workspace, caller }: RequestContext): void {
  if (workspace.content.hidesSource && !may(caller, 'claim'))
    throw sourceHidden("your claims would come without it. Leave the trial's runs to a worker");
}

async function latestRuns({ writer, views }: Workspace, agent: string, limit: number): Promise<string[]> {
  if (limit === 0) return [];
  const snapshot = await views.at([runsView], await writer.head());
  const source = RunSource.options.filter((each) => isProduction({ source: each }));
  const where = { agent, source, status: ['completed', 'failed'] };
  return snapshot
    .list(runList, { where, descending: true, limit })
    .map(({ record }) => record.id)
    .reverse();
}

/** Gathers a trial's examples from what was sent and from past runs, and checks them as a save checks criteria. */
@Injectable()
export class Examples {
  constructor(@Inject(Checker) private readonly checker: Checker) {}

  /** `alsoByDefault` joins the latest runs where the request names no examples. */
  async prepare(
    preparation: Preparation,
    agent: string,
    sent: TrialSources,
    alsoByDefault?: string,
  ): Promise<TrialRequest> {
    const { workspace, keys } = preparation;
    if (sent.execute) requireClaimsWithSource(preparation);
    const isDefault = (sent.examples ?? sent.run ?? sent.last) === undefined;
    const named = isDefault ? [alsoByDefault ?? []].flat() : (sent.run ?? []);
    const latest = await latestRuns(workspace, agent, isDefault ? LAST_BY_DEFAULT : (sent.last ?? 0));
    const replays = [...new Set([...named, ...latest])].map((run) => ({ run }));
    const examples = [...(await this.withIds(preparation, sent.examples ?? [])), ...replays];
    if (examples.length > LIMITS.trialExamples)
      throw invalidField(
        'examples',
        `A trial takes up to ${LIMITS.trialExamples.toLocaleString('en')}, past runs included`,
      );
    return { examples, examplesHash: keys.digest('examples', canonical(examples)), execute: sent.execute };
  }

  private async withIds({ workspace, keys }: Preparation, sent: Example[]): Promise<Example[]> {
    const examples: Example[] = [];
    /** Many examples have the same criterion, which is then tried once. */
    const distinct = new Map<string, { criterion: Criterion; path: string }>();
    const pace = pacer();
    for (const [index, example] of sent.entries()) {
      await pace();
      const own = new Map<string, Criterion>();
      for (const [at, { derived, ...given }] of example.criteria?.entries() ?? []) {
        const id = criterionId(given, (text) => keys.digest('criterion', text));
        own.set(id, { ...given, id, severity: given.severity ?? 'medium' });
        if (!distinct.has(id)) distinct.set(id, { criterion: given, path: `examples[${index}].criteria[${at}]` });
      }
      examples.push({ ...example, criteria: own.size > 0 ? [...own.values()] : undefined });
    }

    const all = [...distinct.values()];
    for (let first = 0; first < all.length; first += LIMITS.listItems) {
      const some = all.slice(first, first + LIMITS.listItems);
      const criteria = some.map(({ criterion }) => criterion);
      const faults = (await this.checker.faultsOf(workspace.attachOnce(CheckTurns), criteria)).map((fault) => ({
        ...fault,
        path: fault.path.replace(/^config\.criteria\[(\d+)\]/, (_, at: string) => some[Number(at)]!.path),
      }));
      if (faults.length > 0) throw refusalOf('invalid', faults);
    }
    return examples;
  }
}
