import { expect } from '@jest/globals';
import fc from 'fast-check';
import { type Agent, type Revision, TEXT_MARK } from '../model.js';
import { choice, config, pick, prefer, seldom, step } from '../step.js';

export function aDraft(agent: Agent, drawn: number) {
  const revision = prefer(agent.openDrafts, agent.revisions, drawn);
  return { revision, at: { agent: agent.name, revision: revision.number } };
}

function closed(agent: Agent, revision: Revision) {
  return { 'revision-frozen': agent.stateOf(revision) !== 'draft', 'draft-abandoned': revision.abandoned };
}

export const draftSteps = [
  step('fork', 6, { from: choice, version: choice }, async ({ agent, member, client, attempt }, drawn) => {
    const source = pick(agent.revisions, drawn.from);
    const fromVersion = (drawn.version % source.versions.length) + 1;
    const forked = await attempt(
      client.forkRevision({ agent: agent.name, from: source.number, fromVersion, name: TEXT_MARK }),
    );
    const { number, config } = agent.fork(member, source, fromVersion);
    expect(forked).toMatchObject({ number, state: 'draft', version: 1, config });
  }),

  step('edit', 3, { draft: choice, config }, async ({ agent, member, client, attempt }, { draft, config }) => {
    const { revision, at } = aDraft(agent, draft);
    const edits = await attempt(client.putEdits({ ...at, config }), closed(agent, revision));
    if (!edits) return;
    const { baseVersion = revision.versions.length } = revision.edits.get(member) ?? {};
    revision.edits.set(member, { config, baseVersion });
    expect(edits).toMatchObject({
      differs: config !== revision.config,
      savedSince: baseVersion < revision.versions.length,
    });
  }),

  step('discard', 1, { draft: choice }, async ({ agent, member, client, attempt }, { draft }) => {
    const { revision, at } = aDraft(agent, draft);
    await attempt(client.discardEdits(at));
    revision.edits.delete(member);
  }),

  step('save', 6, { draft: choice, config, stale: seldom }, async (turn, { draft, config, stale }) => {
    const { revision, at } = aDraft(turn.agent, draft);
    const ifMatch = String(revision.versions.length - (stale ? 1 : 0));
    const saved = await turn.attempt(turn.client.saveRevision({ ...at, config, ifMatch }), {
      ...closed(turn.agent, revision),
      'stale-version': stale && config !== revision.config,
    });
    if (!saved) return;
    revision.save(config, turn.member);
    expect(saved.version).toBe(revision.versions.length);
  }),

  step('abandon', 1, { draft: choice }, async ({ agent, client, attempt }, { draft }) => {
    const { revision, at } = aDraft(agent, draft);
    if (await attempt(client.abandonDraft(at), { 'revision-frozen': agent.stateOf(revision) !== 'draft' }))
      revision.abandoned = true;
  }),

  step('approve', 3, { draft: choice }, async ({ agent, member, client, attempt }, { draft }) => {
    const { revision, at } = aDraft(agent, draft);
    const { hash } = await client.getRevision(at);
    const isAuthor = agent.authorsOf(revision).includes(member);
    if (await attempt(client.approveRevision({ ...at, hash }), { 'self-approval': isAuthor })) revision.approve(member);
  }),

  step('policy', 3, { on: fc.constantFrom(false, false, true) }, async ({ admin, model, attempt }, { on }) => {
    await attempt(admin.changePolicy({ requireReview: on }));
    model.requireReview = on;
  }),
];
