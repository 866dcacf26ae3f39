import { afterAll, expect, test } from '@jest/globals';
import { allItems, type Client, ProblemError } from '#libs/api/client';
import { Served } from '../support/cli.js';
import { collect } from '../support/server.js';

const served = new Served();
const agent = 'invoices';
const SENDERS = 16;
afterAll(() => served.remove());

/** Even commands fork, save and activate. Odd ones start a run. */
async function send(client: Client, command: number) {
  const text = `command ${command}`;
  const options = { idempotencyKey: text };
  if (command % 2 === 1)
    return (await client.requestRun({ agent, input: text, claim: true, leaseSeconds: 3600 }, options)).id;
  const change = { agent, config: { instructions: text }, activate: true, name: text, description: text };
  return (await client.forkRevision(change, options)).number;
}

async function stored() {
  const { client } = served;
  const revisions = await collect(allItems((cursor) => client.listRevisions({ agent, limit: 1000, cursor })));
  const runs = await collect(allItems((cursor) => client.listRuns({ limit: 1000, cursor })));
  const commands = [
    ...revisions.slice(1).map(({ name, number }) => [name, number]),
    ...runs.map(({ input, id }) => [input, id]),
  ];
  return { revisions, commands };
}

test('after kill -9 under load, each acknowledged command is there once, and all views agree', async () => {
  await served.start();
  await served.client.createAgent({ name: agent, config: { instructions: 'first' } });
  const acknowledged = new Map<string, string | number>();
  let next = 0;

  // The longest round passes a checkpoint of the write state, so the restart replays from the middle of the log.
  for (const answers of [30, 850]) {
    const killAt = acknowledged.size + answers;
    const unanswered: number[] = [];
    let killed: Promise<unknown> | undefined;
    const sender = async () => {
      while (!killed) {
        const command = next++;
        try {
          acknowledged.set(`command ${command}`, await send(served.client, command));
        } catch (error) {
          if (error instanceof ProblemError || !killed) throw error;
          unanswered.push(command);
        }
        if (acknowledged.size >= killAt) killed ??= served.stop('SIGKILL');
      }
    };
    await Promise.all(Array.from({ length: SENDERS }, sender));
    await killed;
    await served.start();

    const { client } = served;
    const { revisions, commands } = await stored();
    expect(commands.filter(([text]) => acknowledged.has(text as string)).sort()).toEqual([...acknowledged].sort());

    const { number, hash, name } = revisions.at(-1)!;
    expect(revisions.filter(({ state }) => state !== 'inactive')).toMatchObject([{ number, state: 'active' }]);
    expect((await client.getAgent({ agent })).activeRevision).toBe(number);
    expect(await client.getActiveRevision({ agent })).toMatchObject({ number, config: { instructions: name } });
    const [latest] = (await client.listEvents({ type: 'RevisionActivated', order: 'desc', limit: 1 })).items;
    expect(latest.entry.data).toMatchObject({ revision: number, hash });
    const text = `probe after ${next}`;
    const probe = await client.requestRun({ agent, input: text, claim: true, leaseSeconds: 3600 });
    expect(probe).toMatchObject({ revision: number, hash });
    acknowledged.set(text, probe.id);

    // Whether or not these were written, their keys make them happen once.
    for (const command of unanswered) acknowledged.set(`command ${command}`, await send(client, command));
    expect((await stored()).commands.sort()).toEqual([...acknowledged].sort());
  }
});
