export const AGENT = 'refunds';
export const AGENT_FILE = `${AGENT}.md`;
export const KIND_WORDS = 'Keep upset customers happy.';

/** What a run of the agent is asked about. */
export interface Order {
  order: number;
  daysOld: number;
  upset?: boolean;
}

export function refundsFile(days: number, lastWords = 'Otherwise decline, and say why.'): string {
  return `---
title: Refund requests
criteria:
  - text: Refunds no order that is 100 days old or more
    severity: critical
    check: { kind: not-matches, pattern: '^Refunded.* \\d{3,} days old' }
---
Refund an order that is under ${days} days old.
${lastWords}
`;
}

/** Stands in for a model. It obeys two sentences of the instructions. */
export function answer(instructions: string, { order, daysOld, upset }: Order): { output: string; steps: object[] } {
  const limit = Number(/under (\d+) days/.exec(instructions)?.[1]);
  const refunds = daysOld < limit || (upset && instructions.includes(KIND_WORDS));
  const output = `${refunds ? 'Refunded' : 'Declined'} order ${order}, ${daysOld} days old.`;
  const call = { id: 'call-1', type: 'function', function: { name: 'refund', arguments: JSON.stringify({ order }) } };
  const refund = [
    { role: 'assistant', tool_calls: [call] },
    { role: 'tool', tool_call_id: call.id, content: 'Paid back.' },
  ];
  const steps = [
    { role: 'user', content: `Please refund order ${order}.` },
    ...(refunds ? refund : []),
    { role: 'assistant', content: `(scripted) ${output}` },
  ];
  return { output, steps };
}
