import type { Command } from 'commander';
import type { Approval } from '#libs/api/routes/tools/calls';
import { shortTime } from '#libs/wording/words';
import { validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { section, valueLines } from '../../base/output/sections.js';
import { details, table } from '../../base/output/table.js';
import { byAndWhen, next } from '../../base/output/words.js';
import { type Naming, namingOf } from '../../base/people.js';
import { confirm, type Yes, yesOption } from '../../base/prompt.js';
import { argumentsOf } from './call-lines.js';

const QUESTIONS = {
  real: 'Make this call for real?',
  simulated: 'Approve this call? It will only be simulated.',
  refused: 'Approve this call? It will be refused all the same.',
};

export function addApprovals(program: Command): void {
  const approvals = program.command('approvals').description('List the tool calls that wait, and approve or deny one');
  clientCommand(approvals, 'list', 'List those that are pending (the default)', true)
    .argument('[agent]', "only this agent's", validName)
    .option('--run <id>', "only this run's")
    .option('--all', 'also those that were decided or voided')
    .action(connected(list));
  const onOne = (name: string, description: string): Command =>
    clientCommand(approvals, name, description).argument('<id>', "the approval's id");
  onOne('show', 'Show a call with all its arguments').action(connected(show));
  onOne('approve', 'Let exactly this call be made, once').addOption(yesOption()).action(connected(approve));
  onOne('deny', 'Refuse a call; its run goes on')
    .option('-m, --reason <text>', 'why; the run is told it')
    .action(connected(deny));
}

async function list(
  { client, report }: Context,
  agent: string | undefined,
  { run, all }: { run?: string; all?: boolean },
): Promise<void> {
  const status = all ? undefined : 'pending';
  const approvals = await collect((page) => client.listApprovals({ agent, run, status, ...page }));
  const lines = table(
    approvals,
    {
      approval: (approval) => approval.id,
      agent: (approval) => approval.agent,
      status: (approval) => approval.status,
      asked: (approval) => shortTime(approval.requestedAt),
      tool: (approval) => approval.tool,
      arguments: argumentsOf,
    },
    all ? 'No approvals.' : 'No call waits for approval.',
  );
  const pending = approvals.find((approval) => approval.status === 'pending');
  report(approvals, pending ? [...lines, next(`approvals approve ${pending.id}`)] : lines);
}

function approvalLines(approval: Approval, named: Naming): string[] {
  return [
    ...details({
      Tool: approval.tool,
      Agent: `${approval.agent}, revision ${approval.revision}`,
      Run: approval.run,
      Status: approval.status,
      'If approved': approval.status === 'pending' ? approval.handling : null,
      Decided: byAndWhen(named(approval.decidedBy), approval.decidedAt),
      Reason: approval.reason,
    }),
    ...section('Arguments', valueLines(approval.arguments)),
  ];
}

async function show({ client, report }: Context, id: string): Promise<void> {
  const approval = await client.getApproval({ approval: id });
  report(approval, approvalLines(approval, await namingOf(client)));
}

async function approve(context: Context, approval: string, options: Yes): Promise<void> {
  const asked = await context.client.getApproval({ approval });
  if (asked.status === 'pending' && asked.handling)
    await confirm(context, options, approvalLines(asked, await namingOf(context.client)), QUESTIONS[asked.handling]);
  context.report(await context.client.approveCall({ approval }), `Approved this call to ${asked.tool}.`);
}

async function deny({ client, report }: Context, approval: string, { reason }: { reason?: string }): Promise<void> {
  const denied = await client.denyCall({ approval, reason });
  report(denied, `Denied this call to ${denied.tool}.`);
}
