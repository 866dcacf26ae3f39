import { setTimeout } from 'node:timers/promises';
import type { Command } from 'commander';
import { WITHHELD } from '#libs/configuration/withheld';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { Failure } from '../../base/errors.js';
import { table } from '../../base/output/table.js';
import { next } from '../../base/output/words.js';
import { chosenRevision, draftArgument, noteUnsavedEdits, openDraft, placeOf } from '../revisions/drafts.js';

const POLL_MILLISECONDS = 250;

export function addDeriveCriteria(program: Command): void {
  agentCommand(program, 'derive-criteria', "Have a model write criteria from a draft's instructions, for you to review")
    .addArgument(draftArgument())
    .option('--model <provider:model>', "default: the operator's judge")
    .action(connected(deriveCriteria));
}

async function deriveCriteria(
  { client, report }: Context,
  agent: string,
  number: number | undefined,
  { model }: { model?: string },
): Promise<void> {
  const draft = openDraft(await chosenRevision(client, agent, number));
  await noteUnsavedEdits(client, draft);
  let derivation = await client.deriveCriteria({ ...placeOf(draft), model });
  while (derivation.status === 'pending' && derivation.reason === null) {
    await setTimeout(POLL_MILLISECONDS);
    derivation = await client.getDerivation(placeOf(draft));
  }
  const { status, version, reason } = derivation;
  if (version === null) {
    throw new Failure(
      reason ?? 'The model gave no criteria.',
      status === 'pending' ? 'The server goes on trying, and saves them in the draft if it gets them.' : undefined,
    );
  }
  const { config } = await client.getVersion({ ...placeOf(draft), version });
  report({ ...derivation, criteria: config?.criteria }, [
    `${derivation.model} wrote these, which are saved as version ${version} of draft ${draft.number}.`,
    ...table(config?.criteria ?? [], { severity: ({ severity }) => severity, criterion: ({ text }) => text }, WITHHELD),
    next(`edit ${agent} ${draft.number}`),
  ]);
}
