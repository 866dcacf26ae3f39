import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import { SMTPServer } from 'smtp-server';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN } from '../support/server.js';
import { until } from '../support/until.js';
import { useSignIn } from './sign-in-scene.js';

const { server, configure, signedIn } = useSignIn();
const agent = 'refunds';

test('a mail names the person who acted', async () => {
  const { client, me } = await signedIn('sub-of-ann');
  const token = (await server.admin.issueToken({ member: me.name })).token;
  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  const letters: string[] = [];
  const smtp = new SMTPServer({
    disabledCommands: ['STARTTLS', 'AUTH'],
    disableReverseLookup: true,
    onData: (stream, _session, done) => text(stream).then((letter) => done(void letters.push(letter))),
  });
  await once(smtp.listen(0, '127.0.0.1'), 'listening');
  try {
    configure(`mail: {host: 127.0.0.1, port: ${smtp.server.address().port}, from: revline@example.com, tls: none}`);
    await server.restart();
    await server.admin.createSubscription({ notices: ['revision.activated'], email: 'ops@example.com' });
    await server.clientFor(token).forkRevision({ agent, config: { instructions: 'Refund less.' }, activate: true });
    await until(() => expect(letters).toHaveLength(1));
    expect(letters[0]).toContain(`Subject: Ann Lee (${me.name}) activated revision 2`);
  } finally {
    await new Promise<void>((resolve) => smtp.close(resolve));
  }
});

test("blame and the command line's lists name the person, wherever they name the member", async () => {
  const { client, me } = await signedIn('sub-of-ann');
  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  await client.forkRevision({ agent, config: { instructions: 'Refund less.' } });
  await client.startTrial({ agent, revision: 2, examples: [{ input: 'Order 7' }] });
  await client.proposeForAgent({ agent, instruction: 'Be brief.', config: { instructions: 'Be brief.' } });
  await client.createStagingCopy({ agent, name: 'staging' });
  const env = { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN };
  const commands = [
    `blame ${agent}`,
    `revisions ${agent}`,
    `trials ${agent}`,
    'proposals',
    `log ${agent}`,
    `staging ${agent}`,
  ];
  for (const command of commands) {
    const { stdout } = await runCli(command.split(' '), { env });
    const [before, ...after] = stdout.split(`Ann Lee <ann@example.com> (${me.name})`);
    expect([command, after.length > 0, [before, ...after].join().includes(me.name)]).toEqual([command, true, false]);
  }
});
