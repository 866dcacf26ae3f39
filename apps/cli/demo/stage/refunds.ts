export const AGENT = 'refunds';
export const AGENT_FILE = `${AGENT}.md`;
export const QUEUE = 'refund-requests';

/** What a run of the agent is asked about. */
export interface Order {
  order: number;
  daysOld: number;
}

export function refundsFile(days: number, tools: string[], moreFields = ''): string {
  return `---
name: ${AGENT}
title: Refund requests
tools: ${tools.join(', ')}
${moreFields}---
Find the customer's order.
Refund it if it is under ${days} days old.
Otherwise decline, and say why.
`;
}
