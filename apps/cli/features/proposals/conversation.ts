import { setTimeout } from 'node:timers/promises';
import { type Client, ProblemError } from '#libs/api/client';
import type { Proposal } from '#libs/api/routes/proposals';
import type { Context } from '../../base/client-command.js';
import { explainProblem } from '../../base/errors.js';
import { dim } from '../../base/output/style.js';
import { warn } from '../../base/output/terminal.js';
import { canAsk, readLine } from '../../base/prompt.js';
import { triggerLines } from '../revisions/revision-lines.js';
import { outcomeLines, standingLines } from './proposal-lines.js';

const POLL_MILLISECONDS = 250;

const ON_A_CHANGE = 'Say what to change, or /stage, /apply or /discard.';
const CHOICES: Partial<Record<Proposal['status'], string>> = {
  asking: 'Answer, or /discard.',
  proposed: ON_A_CHANGE,
  staged: ON_A_CHANGE,
  diagnosed: 'Say what to reconsider, or /accept or /discard.',
  failed: 'Say it in other words, or /retry [MODEL] or /discard.',
};

async function untilAnswered(client: Client, proposal: Proposal): Promise<Proposal> {
  if (proposal.status === 'working' && process.stderr.isTTY)
    warn(dim(`The reviser is working on proposal ${proposal.id}. It goes on if you leave.`));
  while (proposal.status === 'working') {
    await setTimeout(POLL_MILLISECONDS);
    proposal = await client.getProposal({ proposal: proposal.id });
  }
  return proposal;
}

/** The conversation shows only what was proposed, so it does not apply a draft that holds more, nor leave that out. */
async function apply({ client, say }: Context, { id: proposal, agent, round }: Proposal): Promise<Proposal> {
  const now = await client.getProposal({ proposal });
  if (now.draftHash) {
    warn(`Draft ${now.revision} has been changed. \`revline apply ${proposal}\` shows that, and applies it too.`);
    return now;
  }
  const applied = await client.applyProposal({ proposal, round });
  say(triggerLines(agent, applied));
  return applied;
}

/** Undefined for a mistyped choice, which must not be sent to the model as a message. */
function act(context: Context, shown: Proposal, typed: string): Promise<Proposal> | undefined {
  const { client } = context;
  const { id: proposal, round } = shown;
  const model = /^\/retry\s+(\S+)$/.exec(typed)?.[1];
  switch (model ? '/retry' : typed) {
    case '/stage':
      return client.stageProposal({ proposal, round });
    case '/apply':
      return apply(context, shown);
    case '/accept':
      return client.acceptDiagnosis({ proposal });
    case '/retry':
      return client.retryProposal({ proposal, model });
    case '/discard':
      return client.discardProposal({ proposal });
    default:
      return /^\/\w*$/.test(typed) ? undefined : client.replyToProposal({ proposal, message: typed });
  }
}

/** Waits for the round and shows it. On a terminal it goes on, until the proposal is decided or a line is left empty. */
export async function converse(context: Context, opened: Proposal): Promise<void> {
  const { client, json, say, report } = context;
  let [proposal, shown] = [opened, 0];
  for (;;) {
    proposal = await untilAnswered(client, proposal);
    if (proposal.round > shown) say([...proposal.rounds.slice(-1).flatMap(outcomeLines), '']);
    shown = proposal.round;
    const choices = CHOICES[proposal.status];
    const typed = choices && canAsk() && !json && (await readLine(`${choices} An empty line leaves it open.`));
    if (!typed) break;
    const { id } = proposal;
    const acted = await act(context, proposal, typed)?.catch((error: unknown) => {
      if (!(error instanceof ProblemError)) throw error;
      warn(explainProblem(error.problem));
      return client.getProposal({ proposal: id });
    });
    proposal = acted ?? proposal;
    if (proposal.status === 'staged') say(standingLines(proposal));
  }
  report(proposal, standingLines(proposal));
  if (proposal.status === 'failed') process.exitCode = 1;
}
