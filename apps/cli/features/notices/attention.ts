import type { Command } from 'commander';
import type { AttentionItem, AttentionKind } from '#libs/api/routes/attention';
import { shortTime } from '#libs/wording/words';
import { type AsOf, asOfOption } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { bold, dim } from '../../base/output/style.js';
import { next } from '../../base/output/words.js';

const NEXT_STEPS: Record<AttentionKind, (item: AttentionItem) => string[]> = {
  'rollback-refused': ({ agent }) => [`rollback ${agent}`, `guard ${agent} --dismiss`],
  'rolled-back': ({ agent }) => [`guard ${agent}`, `guard ${agent} --dismiss`],
  'rollout-waits': ({ agent, id }) => [`rollout ${agent} ${id} --show`],
  'rollout-stopped': ({ agent, id }) => [`rollout ${agent} ${id} --show`, `fork ${agent} --from ${id}`],
  'unknown-write': ({ agent }) => [`writes ${agent} --unknown`],
  approval: ({ id }) => [`approvals show ${id}`],
  'held-cases': ({ id }) => [`cases ${id} --status held`],
  'trigger-off': ({ agent }) => [`triggers ${agent}`],
  review: ({ agent, id }) => [`approve ${agent} ${id}`],
  proposal: ({ id }) => [`revise --proposal ${id}`],
};

export function addAttention(program: Command): void {
  clientCommand(program, 'attention', 'List what needs a person').addOption(asOfOption()).action(connected(list));
}

function linesOf(item: AttentionItem): string[] {
  const { kind, id, agent, summary, since, mayAct } = item;
  return [
    `${bold(agent ?? id)}  ${kind}  ${dim(since ? shortTime(since) : '')}`.trimEnd(),
    `  ${summary}`,
    `  ${mayAct ? next(...NEXT_STEPS[kind](item)) : dim('It waits for somebody else.')}`,
  ];
}

async function list({ client, report }: Context, { asOf }: AsOf): Promise<void> {
  const attention = await client.getAttention({ asOf });
  const { items, incomplete } = attention;
  report(attention, [
    ...(items.length === 0 ? ['Nothing needs a person.'] : items.flatMap(linesOf)),
    ...incomplete.map((kind) => `There may be more of the kind ${kind}.`),
  ]);
}
