import type { Command } from 'commander';
import { count, shortTime } from '#libs/wording/words';
import { clientCommand, connected, type Context } from '../../base/client-command.js';
import { details, table } from '../../base/output/table.js';

export function addWitnesses(program: Command): void {
  const witnesses = program.command('witnesses').description('Show how far outside witnesses have cosigned the log');
  clientCommand(witnesses, 'list', 'List them, with what a new one must be given (the default)', true).action(
    connected(list),
  );
  clientCommand(witnesses, 'new-origin', 'After a restore, give the log a new origin and verifier key').action(
    connected(newOrigin),
  );
}

async function list({ client, report }: Context): Promise<void> {
  const answer = await client.getWitnesses();
  const { origin, verifierKey, witnesses } = answer;
  report(answer, [
    ...details({ Origin: origin, Key: verifierKey }),
    '',
    ...table(
      witnesses,
      {
        witness: ({ name }) => name,
        cosigned: ({ size }) => count(size, 'event'),
        at: ({ cosignedAt }) => cosignedAt && shortTime(cosignedAt),
        behind: ({ behind }) => behind,
      },
      "The operator's file names no witnesses.",
    ),
    ...witnesses.flatMap(({ name, problem }) => (problem ? ['', `${name}: ${problem.detail}`] : [])),
  ]);
}

async function newOrigin({ client, report }: Context): Promise<void> {
  const changed = await client.changeOrigin();
  report(changed, [
    ...details({ Origin: changed.origin, Key: changed.verifierKey }),
    'Give both to each witness, and the key to whoever verifies your exports. Earlier exports keep the earlier key.',
  ]);
}
