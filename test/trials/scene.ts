import { type Client, isRefusal } from '#libs/api/client';
import type { Claim } from '#libs/api/routes/runs';

export const agent = 'refunds';
export const draft = { agent, revision: 2 };
export const contains = (text: string) => [{ text: `Says ${text}`, check: { kind: 'contains', text } as const }];
export const examples = ['one', 'two'].map((name) => ({ name, input: `Order ${name}`, criteria: contains('Done') }));

type Program = (claim: Claim) => object | Promise<object>;
export const done: Program = () => ({ output: 'Done' });
export const breaksOne: Program = ({ revision, input }) => ({
  output: revision === 2 && input === 'Order one' ? 'No' : 'Done',
});

export async function withDraft(client: Client, base = {}, candidate = base) {
  await client.createAgent({ name: agent, config: { instructions: 'Refund.', ...base } });
  await client.forkRevision({ agent, config: { instructions: 'Refund more.', ...candidate } });
}

/** Executes a reserved trial until it has concluded. */
export async function execute(client: Client, trial: string, program: Program) {
  try {
    for (;;) {
      const claim = await client.claimTrialRun({ trial, waitSeconds: 60 });
      if (claim)
        await client.finishRun({ run: claim.id, lease: claim.lease, outcome: 'completed', ...(await program(claim)) });
    }
  } catch (error) {
    if (!isRefusal(error) || error.problem.code !== 'trial-concluded') throw error;
  }
}

export async function tryWith(client: Client, program: Program, request = {}) {
  const { id: trial } = await client.startTrial({ ...draft, examples, execute: true, ...request });
  await execute(client, trial, program);
  return client.getTrialReport({ trial });
}
