import { expect } from '@jest/globals';
import { QUEUES } from '../model.js';
import type { World } from '../step.js';

export async function revisionsMatchTheModel({ admin, model, operators }: World) {
  for (const agent of model.agents) {
    const { name, active, live, paused } = agent;
    expect(await admin.getAgent({ agent: name })).toMatchObject({
      activeRevision: active.number,
      mode: live ? 'live' : 'dry-run',
      paused,
    });
    expect((await admin.getActiveRevision({ agent: name })).config).toEqual(active.config);
    expect((await admin.listRevisions({ agent: name, limit: 1000 })).items).toMatchObject(
      agent.revisions.map((revision) => ({
        number: revision.number,
        state: agent.stateOf(revision),
        version: revision.versions.length,
        abandoned: revision.abandoned,
        savedBy: [...new Set(revision.savers)],
        approvedBy: revision.approver,
      })),
    );
    const knownGood = await admin.getKnownGood({ agent: name }).catch(({ problem }) => problem.code);
    expect(knownGood.number ?? knownGood).toBe(agent.knownGood()?.number ?? 'nothing-to-roll-back-to');

    for (const { number: revision, config, edits } of agent.revisions) {
      expect((await admin.getRevision({ agent: name, revision })).config).toEqual(config);
      for (const { name: member, client } of edits.size > 0 ? operators : []) {
        const own = await client.getEdits({ agent: name, revision }).catch(({ problem }) => problem);
        expect(own).toMatchObject(edits.get(member) ?? { code: 'not-found' });
      }
    }
  }
}

export async function runsMatchTheModel({ admin, model }: World) {
  expect((await admin.listRuns({ limit: 1000 })).items).toMatchObject(
    model.runs.map(({ id, agent, source, status, pin, armed }) => ({
      id,
      agent: agent.name,
      source,
      status,
      revision: pin?.revision ?? null,
      version: pin?.version ?? null,
      ...(status === 'queued' || status === 'running' ? { mode: armed ? 'live' : 'dry-run' } : {}),
    })),
  );
}

export async function casesAndTriggersMatchTheModel({ admin, model, seen }: World) {
  for (const queue of QUEUES) {
    const own = model.cases.filter((held) => held.queue === queue).map(({ id, status }) => ({ id, status }));
    expect((await admin.listCases({ queue, limit: 1000 })).items).toMatchObject(own);
    for (const [status, count] of Object.entries((await admin.getQueue({ queue })).cases))
      expect([status, count]).toEqual([status, own.filter((held) => held.status === status).length]);
  }
  for (const { name: agent, trigger } of model.agents) {
    if (!trigger) continue;
    const { age, ...expected } = trigger;
    expect(await admin.getTrigger({ agent, trigger: trigger.id })).toMatchObject(expected);
    if (!trigger.enabled) seen.add('a trigger stays off');
  }
}
