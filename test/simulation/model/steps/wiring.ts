import { expect } from '@jest/globals';
import fc from 'fast-check';
import { delivery } from '../../../support/webhook.js';
import { type Case, QUEUES, TEXT_MARK } from '../model.js';
import { choice, prefer, seldom, step, type Turn } from '../step.js';
import { input, SHORT_LEASE_SECONDS } from './runs.js';

const queue = fc.constantFrom(QUEUES[0], ...QUEUES);

async function addCase({ model, client, attempt }: Turn, drawn: Pick<Case, 'queue' | 'priority'>) {
  const { id } = (await attempt(client.addCase({ ...drawn, input })))!;
  model.cases.push({ id, ...drawn, status: 'pending', age: model.nextAge++ });
}

export const wiringSteps = [
  step('add a case', 5, { queue, priority: fc.constantFrom(0, 0, 1, -1) }, addCase),

  step('point the trigger', 5, { queue, inDryRun: fc.constantFrom(true, true, false) }, async (turn, wanted) => {
    const { agent, model, client, attempt } = turn;
    const { name, trigger } = agent;
    const own = trigger && { agent: name, trigger: trigger.id };
    const call = own
      ? client.changeTrigger({
          ...own,
          ...wanted,
          enabled: true,
          ifMatch: String((await client.getTrigger(own)).version),
        })
      : client.createTrigger({ agent: name, kind: 'case', ...wanted });
    const answer = await attempt(call, { 'queue-not-consumed': !agent.consumes(wanted.queue) });
    if (!answer) return;
    const age = trigger?.queue === wanted.queue ? trigger.age : model.nextAge++;
    agent.trigger = { id: answer.id, ...wanted, enabled: true, age };
  }),

  step('reopen', 2, { case: choice }, async ({ model, client, attempt }, drawn) => {
    const chosen = prefer(
      model.cases.filter(({ status }) => status !== 'pending'),
      model.cases,
      drawn.case,
    );
    if (!chosen) return;
    const call = client.reopenCase({ queue: chosen.queue, case: chosen.id });
    if (await attempt(call, { 'case-running': chosen.status === 'running' })) chosen.status = 'pending';
  }),

  step('deliver', 2, { id: fc.nat(3) }, async ({ agent, model, server, client, attempt }, { id }) => {
    agent.webhook ??= await client.createTrigger({ agent: agent.name, kind: 'webhook' });
    const signed = delivery(agent.webhook, `${TEXT_MARK} ${id}`, JSON.stringify(input), server.clock.now());
    const { run } = (await attempt(client.deliverWebhook(signed)))!;
    if (agent.deliveries.has(id)) return expect(run).toBe(agent.deliveries.get(id));
    agent.deliveries.set(id, run);
    model.request({ id: run, agent, source: 'webhook', armed: agent.live, simulated: false });
  }),

  step('stop', 1, { resume: fc.boolean() }, async ({ agent, model, client, attempt }, { resume }) => {
    await attempt(client.stopAgent({ agent: agent.name }));
    for (const run of model.runs) if (run.agent === agent && run.status === 'running') model.end(run, 'interrupted');
    agent.paused = !resume;
    if (resume) await client.resumeAgent({ agent: agent.name });
  }),

  // Nearly two short leases: longer than a postponement, and than a lease lasts after its last heartbeat.
  step('time passes', 2, { beating: seldom }, async (turn, { beating }) => {
    const { server, model, admin, seen } = turn;
    const short = model.runs.filter((run) => run.status === 'running' && run.leaseSeconds === SHORT_LEASE_SECONDS);
    for (let half = 0; half < 2; half++) {
      for (const { id, lease } of beating ? short : []) await admin.heartbeat({ run: id, lease: lease! });
      await server.pass((SHORT_LEASE_SECONDS - 1) * 1000);
    }
    for (const run of beating ? [] : short) {
      model.end(run, 'failed');
      run.lost = true;
      seen.add('a lease lapses');
    }
    for (const waiting of model.cases) if (waiting.status === 'postponed') waiting.status = 'pending';
    // The log then knows the time, so a rebuild without the views finds no downtime to record.
    await addCase(turn, { queue: QUEUES[0], priority: 0 });
  }),
];
