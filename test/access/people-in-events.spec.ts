import { join } from 'node:path';
import { Readable } from 'node:stream';
import { expect, test } from '@jest/globals';
import { exportTo } from '../audit/witnessing.js';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN } from '../support/server.js';
import { useSignIn } from './sign-in-scene.js';

const { server, provider, signedIn } = useSignIn();
const { admin } = server;
const agent = 'refunds';

test('an event and its export say who the actor was, as far as the log proves it', async () => {
  const { client } = await signedIn('sub-of-ann');
  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  provider.accounts['sub-of-ann'] = { name: 'Ann Ray', groups: ['3'] };
  await signedIn('sub-of-ann');
  const { id: run } = await client.requestRun({ agent, claim: true });
  const people = async (more = {}) =>
    (await admin.listEvents({ type: ['AgentCreated', 'RunRequested'], ...more })).items.map(({ person }) => person);
  const renamed = { name: 'Ann Ray', email: null };
  expect(await people()).toEqual([{ name: 'Ann Lee', email: 'ann@example.com' }, renamed]);
  expect(await people({ content: false })).toEqual([undefined, undefined]);

  async function exported(only?: string, receipt?: true) {
    const { read, verify } = await exportTo(join(server.data, 'out'), admin, only, receipt);
    await verify();
    return { text: String(read('events.jsonl')), verify };
  }
  for (const only of [undefined, run]) {
    const { text, verify } = await exported(only);
    const forged = text.replace(`"person":${JSON.stringify(renamed)}`, '"person":{"name":"Bob Ray","email":null}');
    const events = () => Readable.from([Buffer.from(forged)]);
    await expect(verify({}, { events })).rejects.toThrow('Its person is not the one');
  }
  expect((await exported(run, true)).text).not.toContain('Ann ');

  await admin.eraseContent({ text: 'ann@example.com', reason: 'She asked' });
  expect(await people()).toEqual([{ name: null, email: null }, renamed]);
  for (const only of [undefined, run]) expect((await exported(only)).text).not.toContain('Ann Lee');
});

test('the command line names the person who switched a trigger off', async () => {
  const { client } = await signedIn('sub-of-ann');
  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  const { id: trigger } = await client.createTrigger({ agent, kind: 'webhook' });
  await client.disableTrigger({ agent, trigger });
  const { stdout } = await runCli(['triggers', agent], {
    env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN },
  });
  expect(stdout).toContain('off, by Ann Lee <ann@example.com> (person-');
});
