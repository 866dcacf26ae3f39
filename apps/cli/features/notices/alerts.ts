import { type Command, Option } from 'commander';
import type { Alert, AlertRecipients } from '#libs/api/routes/notices';
import { failureInWords } from '#libs/wording/notices';
import { shortTime } from '#libs/wording/words';
import { validName } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';

const LISTED = 20;

interface Options {
  email?: string;
  endpoint?: string;
  off?: boolean;
}

export function addAlerts(program: Command): void {
  agentCommand(program, 'alerts', "Show or change where an agent's failed runs are reported")
    .option('--email <address>', 'mail them to this address')
    .option('--endpoint <name>', "post them to this endpoint of the operator's file", validName)
    .addOption(new Option('--off', 'report them nowhere').conflicts(['email', 'endpoint']))
    .action(connected(showOrChange));
}

function inWords(agent: string, { email, endpoint }: AlertRecipients): string {
  const recipients = [email, endpoint && `the endpoint ${endpoint}`].filter(Boolean).join(' and ');
  return `Failed production runs of ${agent} are ${recipients ? `reported to ${recipients}` : 'not reported'}.`;
}

function statusOf({ status, lastFailure }: Alert): string {
  if (status === 'sent' || !lastFailure) return status;
  return `${status} (${failureInWords(lastFailure)})`;
}

async function showOrChange({ client, report }: Context, agent: string, options: Options): Promise<void> {
  if (options.off ?? options.email ?? options.endpoint) {
    const { email, endpoint } = options.off ? { email: null, endpoint: null } : options;
    await client.changeSettings({ agent, email, endpoint });
    const changed = await client.getAlertRecipients({ agent });
    return report(changed, inWords(agent, changed));
  }
  const current = await client.getAlertRecipients({ agent });
  const alerts = (await collect((page) => client.listAlerts({ agent, order: 'desc', ...page }), LISTED)).reverse();
  const lines = table(
    alerts,
    {
      run: ({ run }) => run,
      failed: ({ raisedAt }) => shortTime(raisedAt),
      by: ({ channel }) => channel,
      status: statusOf,
      attempts: ({ attempts }) => attempts,
    },
    'No alerts.',
  );
  report({ ...current, alerts }, [inWords(agent, current), '', ...lines]);
}
