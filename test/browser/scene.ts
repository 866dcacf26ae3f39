import type { Client } from '#libs/api/client';
import type { Configuration } from '#libs/configuration/schema';
import { askedApproval, HeldRun } from '../support/gateway.js';
import type { TestServer } from '../support/server.js';

export const agent = 'refunds';
const DAY = 86_400;

const instructions = (reply: string) => `You handle refund requests for a web shop.

## Steps
1. Look the customer up with crm.find_customer.
2. Refund an order of up to 200 EUR. Hand a larger one to a person.
3. ${reply}`;

export const careful: Configuration = {
  title: 'Refund requests',
  description: 'Answers and settles refund requests from the support inbox.',
  instructions: instructions('Reply in full, and cite the order number.'),
  model: 'local:qwen3',
  tools: ['crm.find_customer', 'crm.refund'],
  gates: ['crm.refund'],
  queues: ['requests'],
  limits: { seconds: DAY, steps: 50 },
  criteria: [
    { text: 'Cites the order number', check: { kind: 'contains', text: 'order' } },
    { text: 'Shows no card number', severity: 'critical', check: { kind: 'not-matches', pattern: '\\d{16}' } },
  ],
};

/** A production run whose output meets the criterion "contains order", or misses it. */
export async function completeRun(client: Client, index: number, good: boolean, name = agent) {
  const order = 4100 + index;
  const { id: run, lease } = await client.requestRun({ agent: name, input: { order }, claim: true });
  const output = good ? `Your order ${order} is refunded.` : 'Refunded.';
  await client.finishRun({ run, lease: lease!, outcome: 'completed', output });
  return run;
}

/** A live agent after a bad activation, with something for every view to show. */
export async function setScene(server: TestServer) {
  const [operator, editor] = [await server.member('ops-1', 'operator'), await server.member('editor-1', 'editor')];
  await operator.createQueue({ name: 'requests' });
  await editor.createAgent({ name: agent, config: careful });
  await operator.promoteAgent({ agent });
  await operator.createTrigger({ agent, kind: 'case', queue: 'requests' });
  await operator.createTrigger({ agent, kind: 'webhook' });
  await operator.createSchedule({ agent, cron: '0 9 * * 6', timeZone: 'Europe/Berlin' });

  async function work(hours: number, missed: (hour: number) => number) {
    for (let hour = 0; hour < hours; hour++) {
      await Promise.all([0, 1, 2, 3, 4, 5, 6, 7].map((at) => completeRun(operator, hour * 8 + at, at >= missed(hour))));
      server.clock.skip(3_600_000);
    }
  }
  await work(6, (hour) => Number(hour % 3 === 1));
  const terse = { ...careful, instructions: instructions('Reply in one short sentence.'), queues: [] };
  await editor.forkRevision({ agent, config: terse });
  await operator.activateRevision({ agent, revision: 2, name: 'Shorter replies', description: 'Customers skim.' });
  server.clock.skip(1_800_000);
  await work(4, (hour) => 4 + (hour % 2));
  await editor.forkRevision({ agent, config: { ...careful, tools: [...careful.tools!, 'crm.delete_customer'] } });

  const held = await HeldRun.of(operator.requestRun({ agent, input: { order: 4207 }, claim: true, leaseSeconds: DAY }));
  const call = { id: '1', type: 'function', function: { name: 'crm.find_customer', arguments: '{"order":4207}' } };
  const steps = [
    { role: 'user', content: 'The kettle of order 4207 arrived broken. Please refund it.' },
    { role: 'assistant', content: 'I will look the order up first.', tool_calls: [call] },
    { role: 'tool', tool_call_id: '1', name: 'crm.find_customer', content: '{"customer":"c-881","total":49}' },
  ];
  await operator.recordSteps({ ...held.report, steps, credits: 1.4 });
  await held.call('crm.find_customer', { order: 4207 });
  void held.call('crm.refund', { order: 4207, amount: 49 }).catch(() => undefined);
  await askedApproval(operator, held.id);

  for (const [name, title] of [
    ['invoice-checker', 'Matches invoices with orders'],
    ['ticket-triage', 'Sorts the support inbox'],
  ]) {
    const { criteria } = careful;
    await editor.createAgent({ name, config: { title, instructions: `${title}.`, tools: ['Read'], criteria } });
  }
  await Promise.all([0, 1, 2, 3, 4, 5].map((index) => completeRun(operator, index, true, 'invoice-checker')));
  await operator.pauseAgent({ agent: 'ticket-triage' });
  await editor.createStagingCopy({ agent, name: 'refunds-staging' });
  await operator.forkRevision({ agent: 'refunds-staging', config: careful, activate: true });
  const badRun = await completeRun(operator, 99, false);
  const { id: proposal } = await editor.proposeFromRun({
    run: badRun,
    instruction: 'Short replies drop the order number. Keep them short, but cite it.',
    config: { ...careful, instructions: instructions('Reply in one short sentence that cites the order number.') },
  });
  return { proposal, waitingRun: held.id, badRun, close: () => held.mcp.close() };
}
