import type { Stage } from './stage.js';

export async function variables({ server: { admin } }: Stage) {
  const agent = 'templated';
  const config = { instructions: 'Help {{customer}}.', variables: { customer: null }, parameters: { temperature: 0 } };
  await admin.createAgent({ name: agent, config });
  await admin.requestRun({ agent, claim: true });
}
