import { expect } from '@jest/globals';
import fc from 'fast-check';
import { type Revision, TEXT_MARK } from '../model.js';
import { choice, config, pick, replaces, replacing, step, type Turn } from '../step.js';
import { aDraft } from './drafts.js';

function putsUnreviewedLive({ agent, model }: Turn, target: Revision) {
  return target !== agent.active && agent.live && !target.wasLive && model.lacksApproval(target);
}

export const activationSteps = [
  step('activate', 11, { draft: choice, replaces }, async (turn, drawn) => {
    const { agent, model, client } = turn;
    const { revision, at } = aDraft(agent, drawn.draft);
    const state = agent.stateOf(revision);
    const call = client.activateRevision({ ...at, replaces: replacing(agent, drawn.replaces) });
    const activated = await turn.attempt(call, {
      'active-changed': drawn.replaces === 'stale',
      'draft-abandoned': revision.abandoned,
      'draft-outdated': state === 'draft' && drawn.replaces === 'unsaid' && revision.base !== agent.active.number,
      'review-required': state === 'draft' ? model.lacksApproval(revision) : putsUnreviewedLive(turn, revision),
    });
    if (!activated) return;
    if (state !== 'active') agent.switchTo(revision, { by: state === 'draft' ? 'activation' : 'rollback' });
    expect(activated).toMatchObject({ number: revision.number, state: 'active' });
  }),

  step('change at once', 4, { config }, async ({ agent, model, member, client, attempt }, { config }) => {
    const call = client.forkRevision({ agent: agent.name, config, activate: true, description: TEXT_MARK });
    if (!(await attempt(call, { 'review-required': model.requireReview }))) return;
    const draft = agent.fork(member);
    draft.save(config, member);
    agent.switchTo(draft, { by: 'activation' });
  }),

  step('propose and apply', 2, { config, restore: fc.boolean() }, async (turn, { config, restore }) => {
    const { agent, model, member, client, attempt } = turn;
    const before = agent.active;
    const call = client.proposeForAgent({ agent: agent.name, instruction: TEXT_MARK, config });
    const proposal = (await attempt(call, { invalid: config === before.config }))?.id;
    if (!proposal) return;
    expect((await client.applyProposal({ proposal })).status).toBe(model.requireReview ? 'staged' : 'applied');
    const draft = agent.fork(member);
    draft.save(config, member);
    if (model.requireReview) return;
    agent.switchTo(draft, { by: 'activation' });
    if (restore && (await attempt(client.restoreProposal({ proposal })))) agent.switchTo(before, { by: 'rollback' });
  }),

  step('roll back', 7, { to: fc.option(choice, { freq: 2 }), replaces }, async (turn, drawn) => {
    const { agent, client } = turn;
    const named = drawn.to === null ? undefined : pick(agent.revisions, drawn.to);
    const target = named ?? agent.knownGood();
    const asked = { to: named?.number, replaces: replacing(agent, drawn.replaces), reason: TEXT_MARK };
    const isRecent = turn.server.clock.now() - agent.switchedAt < 5 * 60_000;
    const active = await turn.attempt(client.rollBack({ agent: agent.name, ...asked }), {
      'just-rolled-back': !named && drawn.replaces === 'unsaid' && agent.isStepBack() && isRecent,
      'active-changed': drawn.replaces === 'stale',
      'nothing-to-roll-back-to': !target,
      'never-active': target && agent.stateOf(target) === 'draft',
      'review-required': target && putsUnreviewedLive(turn, target),
    });
    if (!active || !target) return;
    if (target !== agent.active) agent.switchTo(target, { by: 'rollback' });
    expect(active).toMatchObject({ number: target.number, state: 'active' });
  }),

  step('promote', 2, {}, async ({ agent, model, client, attempt }) => {
    const refusals = { 'review-required': !agent.live && model.lacksApproval(agent.active) };
    if (await attempt(client.promoteAgent({ agent: agent.name }), refusals)) agent.promote();
  }),

  step('return to dry run', 2, {}, async ({ agent, model, client, attempt }) => {
    await attempt(client.returnToDryRun({ agent: agent.name }));
    agent.live = false;
    for (const run of model.runs) if (run.agent === agent) run.armed = false;
  }),
];
