import { expect } from '@jest/globals';
import fc from 'fast-check';
import { Agent, type Config, TEXT_MARK } from '../model.js';
import { config, replaces, replacing, seldom, step, type Turn } from '../step.js';

function provenance(commit: number) {
  return { commit: String(commit).padStart(40, '0'), date: '2026-05-01T00:00:00Z', subject: TEXT_MARK };
}

function equalDraft(agent: Agent, config: Config) {
  return agent.openDrafts.find((draft) => draft.config === config);
}

function draftOf(agent: Agent, config: Config, member: string) {
  const found = equalDraft(agent, config);
  if (found) return found;
  const draft = agent.fork(member);
  draft.save(config, member);
  return draft;
}

function importCommit({ model, member }: Turn, name: string, commit: string, config: Config, id: string) {
  const how = { by: 'import', import: id } as const;
  if (!model.agents.some((agent) => agent.name === name)) model.agents.push(new Agent(name, config, member, how));
  const agent = model.agents.find((candidate) => candidate.name === name)!;
  const before = [...agent.commits.values()].at(-1);
  agent.commits.set(commit, config);
  if (config === before || config === agent.active.config) return;
  const draft = draftOf(agent, config, member);
  if (agent.switches.at(-1)!.by === 'import' && !agent.live && !model.requireReview) agent.switchTo(draft, how);
}

export const gitSteps = [
  step('push', 6, { config, activate: fc.constantFrom(true, true, false), replaces }, async (turn, drawn) => {
    const { agent, model, member, client } = turn;
    const { config, activate } = drawn;
    const pushed =
      agent.revisions[(agent.switches.findLast(({ by }) => by === 'push' || by === 'import')?.to ?? 0) - 1];
    const insists = activate && drawn.replaces !== 'unsaid';
    const nothing = config === agent.active.config || (config === pushed?.config && !insists);
    const waits = model.requireReview && !equalDraft(agent, config)?.approver;
    const activates = activate && !nothing && !waits;

    const call = client.pushAgentFile({
      agent: agent.name,
      config,
      activate,
      replaces: replacing(agent, drawn.replaces),
      provenance: provenance(0),
    });
    const answer = await turn.attempt(call, {
      'active-changed': activate && !nothing && drawn.replaces === 'stale',
      'production-moved': activates && !insists && pushed && pushed !== agent.active,
    });
    if (!answer) return;
    if (nothing) return expect(answer.result).toBe(config === agent.active.config ? 'unchanged' : 'left');
    const draft = draftOf(agent, config, member);
    if (activates) agent.switchTo(draft, { by: 'push' });
    expect(answer).toMatchObject({ revision: { number: draft.number }, awaitingReview: activate && waits });
  }),

  step(
    'import',
    3,
    { configs: fc.array(config, { minLength: 1, maxLength: 4 }), elsewhere: seldom, id: fc.uuid() },
    async (turn, { configs, elsewhere, id }) => {
      const name = elsewhere ? turn.agent.name : 'imported';
      for (const config of configs) {
        const commit = provenance(turn.model.agents.find((agent) => agent.name === name)?.commits.size ?? 0);
        await turn.attempt(turn.client.importCommit({ agent: name, config, provenance: commit, import: id }));
        importCommit(turn, name, commit.commit, config, id);
      }
    },
  ),
];
