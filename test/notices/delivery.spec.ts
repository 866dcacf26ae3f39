import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { dirname, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterEach, beforeEach, describe, expect, test } from '@jest/globals';
import { useSignIn } from '../access/sign-in-scene.js';
import { useNodes } from '../stores/nodes.js';
import { describeWithPostgres } from '../support/postgres.js';
import { scratchFolder } from '../support/scratch.js';
import type { TestServer } from '../support/server.js';
import { until } from '../support/until.js';

const agent = 'refunds';
let receiver, alertEndpoints, got, status: number;

beforeEach(async () => {
  [got, status] = [{ desk: [], slack: [] }, 200];
  receiver = createServer(async (request, response) => {
    const body = await json(request);
    if (status === 200) got[request.url!.slice(1)].push(body);
    response.writeHead(status).end();
  });
  await once(receiver.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${receiver.address().port}`;
  process.env.TEST_DESK_SECRET = `whsec_${Buffer.from('a secret for the ticket desk').toString('base64')}`;
  alertEndpoints = {
    desk: { url: `${url}/desk`, secretEnv: 'TEST_DESK_SECRET' },
    slack: { url: `${url}/slack`, format: 'slack' },
  };
});
afterEach(() => receiver.close().closeAllConnections());

const logged = (node: TestServer, type: string, count: number) =>
  until(async () => expect(await node.events({ type })).toHaveLength(count));

describe('with single sign-on', () => {
  const { server, configure, signedIn } = useSignIn();

  test('Slack is told the name of a person until it is erased, and a program only their member', async () => {
    configure(`alertEndpoints: ${JSON.stringify(alertEndpoints)}`);
    const { client, me } = await signedIn('sub-of-ann');
    const { token } = await server.admin.issueToken({ member: me.name });
    await client.createAgent({ name: agent, config: { instructions: 'One.' } });
    await server.restart();
    for (const endpoint of ['slack', 'desk'])
      await server.admin.createSubscription({ notices: ['revision.activated', 'revision.rolled-back'], endpoint });
    await server.clientFor(token).forkRevision({ agent, config: { instructions: 'Two.' }, activate: true });
    await logged(server, 'AlertSent', 2);
    await server.admin.eraseContent({ text: 'ann@example.com', reason: 'She asked' });
    await server.clientFor(token).rollBack({ agent });
    await logged(server, 'AlertSent', 4);

    expect(got.slack.map(({ text }) => text.split('`')[1])).toEqual([`Ann Lee (${me.name})`, me.name]);
    expect(JSON.stringify(got.desk)).not.toContain('Ann Lee');
  });
});

describeWithPostgres('on two nodes', (postgres) => {
  const nodes = useNodes();
  let config: string;
  beforeEach(() => void (config = join(scratchFolder(), 'revline.json')));
  afterEach(() => rmSync(dirname(config), { recursive: true }));

  test('a flood reaches each recipient once, though the receiver fails and a node restarts meanwhile', async () => {
    writeFileSync(config, JSON.stringify({ alertEndpoints }));
    const store = await postgres.createDatabase();
    const [one, other] = [await nodes.start(store, { config }), await nodes.start(store, { config })];
    await one.admin.createAgent({ name: agent, config: { instructions: 'One.' } });
    for (const endpoint of ['slack', 'desk']) await one.admin.createSubscription({ notices: ['run.failed'], endpoint });
    const at = new Date(nodes.clock.now()).toISOString();
    const failure = { agent, revision: 1, outcome: 'failed' as const, startedAt: at, endedAt: at };
    const fail = ({ admin }: TestServer) =>
      admin.reportRuns({ runs: Array.from({ length: 5 }, () => ({ id: randomUUID(), ...failure })) });

    status = 503;
    await fail(one);
    await logged(other, 'AlertAttemptFailed', 6);
    status = 200;
    await Promise.all([fail(one), fail(other)]);
    await logged(other, 'AlertSent', 10);
    await one.restart();
    await nodes.clock.advance(60_000);
    await logged(one, 'AlertSent', 17);

    expect(got.slack.map(({ text }) => parseInt(text)).sort((a, b) => a - b)).toEqual([5, 10]);
    expect([got.desk.length, new Set(got.desk.map(({ data }) => data.run)).size]).toEqual([15, 15]);
  });
});
