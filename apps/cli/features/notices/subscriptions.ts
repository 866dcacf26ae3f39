import { setTimeout as sleep } from 'node:timers/promises';
import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import type { Subscription } from '#libs/api/routes/notices';
import { NoticeType } from '#libs/domain/notices/events';
import { coverageInWords, failureInWords, recipientInWords } from '#libs/wording/notices';
import { shortTime } from '#libs/wording/words';
import { validName } from '../../base/arguments.js';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { Failure, UsageError } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { table } from '../../base/output/table.js';
import { next } from '../../base/output/words.js';

const POLL_MILLISECONDS = 200;
const LONGEST_WAIT_MILLISECONDS = 60_000;

function addNotices(text: string, earlier: NoticeType[] = []): NoticeType[] {
  const notices = text === 'all' ? NoticeType.options : text.split(',').map((name) => name.trim());
  const parsed = NoticeType.array().safeParse(notices);
  if (!parsed.success) throw new InvalidArgumentError(`The notices are ${NoticeType.options.join(', ')}.`);
  return [...earlier, ...parsed.data];
}

function addAgents(text: string, earlier: string[] = []): string[] {
  return [...earlier, ...text.split(',').map((name) => validName(name.trim()))];
}

export function addSubscriptions(program: Command): void {
  const group = program.command('subscriptions').description('Have rollbacks and other notices sent to people');
  const id = (): Argument => new Argument('<id>', "the subscription's id, from the list");
  clientCommand(group, 'list', 'List the subscriptions (the default)', true).action(connected(list));
  clientCommand(group, 'add', 'Send notices to an address or an endpoint from now on')
    .argument('<notices...>', `"all", or some of ${NoticeType.options.join(', ')}`, addNotices)
    .option('--agents <names>', 'only those of these agents, separated by commas', addAgents)
    .option('--email <address>', 'mail them to this address')
    .addOption(new Option('--endpoint <name>', "post them to this endpoint of the operator's file").conflicts('email'))
    .action(connected(add));
  clientCommand(group, 'test', 'Send a test notice, and say how it went').addArgument(id()).action(connected(test));
  clientCommand(group, 'remove', 'End a subscription').addArgument(id()).action(connected(remove));
}

function lastSent({ lastAttempt }: Subscription): string | undefined {
  if (!lastAttempt) return undefined;
  return `${shortTime(lastAttempt.at)} ${lastAttempt.failure ? failureInWords(lastAttempt.failure) : 'sent'}`;
}

function all({ client }: Context): Promise<Subscription[]> {
  return collect((page) => client.listSubscriptions(page));
}

async function list(context: Context): Promise<void> {
  const subscriptions = await all(context);
  const lines = table(
    subscriptions,
    {
      id: ({ id }) => id,
      to: recipientInWords,
      agents: coverageInWords,
      'last attempt': lastSent,
      notices: ({ notices }) => (notices.length === NoticeType.options.length ? 'all' : notices.join(', ')),
    },
    'No subscriptions. Make one with `revline subscriptions add`.',
  );
  context.report(subscriptions, lines);
}

async function add(
  { client, report }: Context,
  notices: NoticeType[],
  { agents, email, endpoint }: { agents?: string[]; email?: string; endpoint?: string },
): Promise<void> {
  if (!email && !endpoint) throw new UsageError('Say where the notices go: --email or --endpoint.');
  const made = await client.createSubscription({ notices, agents, email, endpoint });
  report(made, [
    `Notices go to ${recipientInWords(made)} from now on. Agents: ${coverageInWords(made)}.`,
    next(`subscriptions test ${made.id}`),
  ]);
}

async function test(context: Context, id: string): Promise<void> {
  const notice = await context.client.testSubscription({ id });
  for (let waited = 0; waited < LONGEST_WAIT_MILLISECONDS; waited += POLL_MILLISECONDS) {
    await sleep(POLL_MILLISECONDS);
    const subscription = (await all(context)).find((each) => each.id === id);
    if (subscription?.lastTest?.id !== notice.id) continue;
    const [to, { failure }] = [recipientInWords(subscription), subscription.lastTest];
    if (failure) throw new Failure(`The test notice did not get through to ${to}: ${failureInWords(failure)}.`);
    return context.report(subscription.lastTest, `Sent a test notice to ${to}.`);
  }
  throw new Failure('The test notice has no outcome yet. `revline subscriptions` shows the last attempt.');
}

async function remove({ client, report }: Context, id: string): Promise<void> {
  await client.removeSubscription({ id });
  report({ removed: id }, `Removed subscription ${id}.`);
}
