import type * as api from '#libs/api/routes/agents';
import type { Configuration } from '#libs/configuration/schema';
import { type Caller, sees } from '#libs/domain/access/caller';
import { type Agent, findAgent, modeOf } from '#libs/domain/agents/state';
import { type Sealable, type SealableFields, sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { activeRevision, findVersion } from '#libs/domain/revisions/state';
import { unenforcedAmong } from '#libs/domain/tools/catalog';
import { Page, type Paging } from '#libs/projection-runner/page';
import type { Listed } from '#libs/projection-runner/snapshot';

export function presentAgent(state: RecordReader, name: string, caller: Caller): SealableFields<api.Agent> {
  const agent = findAgent(state, name);
  const active = activeRevision(state, name);
  return {
    name,
    title: sealed(active.config, ({ title }: Configuration) => title),
    activeRevision: agent.activeRevision,
    candidateRevision: agent.split?.candidate ?? null,
    mode: modeOf(agent),
    paused: agent.paused,
    settings: agent.settings,
    unenforced: unenforcedAmong(state, findVersion(state, active).manifest),
    acknowledged: agent.acknowledged ?? [],
    runAs: agent.runAs ?? null,
    stagingOf: agent.staging && sees(caller, agent.staging.production) ? agent.staging.production : null,
    createdBy: agent.createdBy,
    createdAt: agent.createdAt,
  };
}

export function presentAgents(
  state: RecordReader,
  listed: Listed<Agent>[],
  paging: Paging,
  caller: Caller,
): Page<Sealable<api.Agent>> {
  // As of a position inside the command that creates it, an agent has no revision yet.
  const whole = listed.filter(({ record }) => record.activeRevision > 0);
  return new Page(
    whole.map(({ position, record }) => ({ cursor: position, item: presentAgent(state, record.name, caller) })),
    paging,
  );
}
