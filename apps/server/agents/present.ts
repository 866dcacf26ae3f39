import type * as api from '#libs/api/routes/agents';
import type { Configuration } from '#libs/configuration/schema';
import { findAgent, modeOf } from '#libs/domain/agents/state';
import { activeRevision } from '#libs/domain/revisions/state';
import { type Sealable, sealed } from '#libs/domain/sealed';
import type { RecordReader } from '#libs/domain/state';

export function presentAgent(state: RecordReader, name: string): Sealable<api.Agent> {
  const agent = findAgent(state, name);
  return {
    name,
    title: sealed(activeRevision(state, name).config, ({ title }: Configuration) => title),
    activeRevision: agent.activeRevision,
    mode: modeOf(agent),
    paused: agent.paused,
    settings: agent.settings,
    createdBy: agent.createdBy,
    createdAt: agent.createdAt,
  };
}
