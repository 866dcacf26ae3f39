import { once } from 'node:events';
import { cpSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { afterAll, describe, expect, test } from '@jest/globals';
import { readOperatorFile } from '../../apps/server/platform/config/operator-file.js';
import { consoleAddress } from '../../apps/server/platform/http/console.js';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { useNodes } from '../stores/nodes.js';
import { runCli, spawnCli } from '../support/cli.js';
import { EsdbStandIn } from '../support/esdb.js';
import { Visitor } from '../support/identity-provider.js';
import { createDatabase } from '../support/postgres-cluster.js';
import { collect, ON_SQLITE, refusal, TestServer } from '../support/server.js';
import { useSignIn } from './sign-in-scene.js';

const { server, provider, options, configure, signedIn } = useSignIn();
const [ANN, BOB] = ['sub-of-ann', 'sub-of-bob'];
const agent = 'refunds';
const api = (path: string) => `${server.url}/v1/workspaces/default${path}`;

test("a person gets a member, the role of their first group in the file's order, and a name that can be erased", async () => {
  const { answer, me, client } = await signedIn(ANN, { returnTo: '/runs?status=failed' });
  const person = { name: 'Ann Lee', email: 'ann@example.com' };
  expect(me).toMatchObject({ name: expect.stringMatching(/^person-/), role: 'operator', signedIn: true, person });
  expect(answer.headers.get('location')).toBe(`${server.url}/runs?status=failed`);
  expect(answer.headers.getSetCookie().at(-1)).toMatch(/; Max-Age=43200; Path=\/; HttpOnly; SameSite=Lax$/);

  provider.accounts.twin = { ...person, groups: [3, '007'] };
  const twin = await signedIn('twin');
  expect(twin.me.role).toBe('editor');
  expect(twin.me.name).not.toBe(me.name);

  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  await server.clientFor((await server.admin.issueToken({ member: me.name })).token).pauseAgent({ agent });
  const own = (await server.events({ actor: me.name })).map(({ entry }) => entry.signedIn);
  expect([own[0], own.at(-1)]).toEqual([true, undefined]);
  expect(await server.admin.getPostmortemMarkdown({ agent })).toMatch(/By: Ann Lee .*example.com/);
  expect(JSON.stringify((await server.events()).map(({ entry }) => entry))).not.toMatch(/Ann Lee|ann@|sub-of/);

  const { token } = await server.admin.issueToken({ member: me.name, content: false });
  expect(await server.clientFor(token).getMe()).not.toHaveProperty('person');

  await server.admin.eraseContent({ text: person.email, reason: 'They asked' });
  expect((await server.admin.listMembers()).items[1].person).toEqual({ name: null, email: null });
  expect(await server.everyByte()).not.toMatch(/Ann Lee|ann@example|sub-of|rvs_/);
  expect((await signedIn(ANN)).me).toMatchObject({ name: me.name, person });
});

test('nobody gets in without a role, or after a removal, until an admin allows it', async () => {
  provider.accounts['<cy>'] = { groups: 'ops team' };
  await expect(signedIn('<cy>')).rejects.toThrow(/None of your groups.*&#60;cy&#62;/);
  await expect(signedIn('unknown')).rejects.toThrow('access_denied');
  await server.member('cy', 'editor');
  await server.admin.bindMember({ member: 'cy', subject: '<cy>', fallbackRole: 'auditor' });
  expect((await signedIn('<cy>')).me).toMatchObject({ name: 'cy', role: 'auditor' });

  const { me, client } = await signedIn(BOB);
  const stream = collect(await client.streamHead()).catch(() => undefined);
  await server.admin.removeMember({ member: me.name });
  await stream;
  expect(await refusal(client.getMe())).toMatchObject({ status: 401 });
  await expect(signedIn(BOB)).rejects.toThrow('was removed');
  expect(await server.admin.readmitPerson({ member: me.name })).toMatchObject({ status: 'readmitted' });
  expect((await signedIn(BOB)).me.name).toBe(`${me.name}-2`);

  for (const name of ['finance', 'other']) await server.admin.createWorkspace({ name });
  const finance = await signedIn(BOB, { workspace: 'finance' });
  expect(finance.me.role).toBe('auditor');
  expect((await finance.browser.fetch(api('/me'))).status).toBe(401);
  await expect(signedIn(BOB, { workspace: 'other' })).rejects.toThrow('serves no workspace of that name');
});

test('the cookie changes nothing from another origin, opens no MCP endpoint, and ends on signing out', async () => {
  const { browser, client } = await signedIn(ANN);
  const post = async (address: string, headers = {}) =>
    (await browser.fetch(address, { method: 'POST', headers, body: '{}' })).status;
  const foreign = [{ origin: 'http://127.0.0.1:1' }, { origin: 'null' }, { 'sec-fetch-site': 'same-site' }];
  for (const address of [api('/agents'), `${server.url}/auth/logout`])
    for (const headers of foreign) expect(await post(address, headers)).toBe(403);
  expect((await browser.fetch(api('/me'), { headers: foreign[0] })).status).toBe(200);
  for (const headers of [{ origin: server.url }, {}]) expect(await post(api('/agents'), headers)).toBe(422);
  expect(await post(api('/mcp'), { origin: server.url })).toBe(401);

  const stream = collect(await client.streamEvents()).catch(() => undefined);
  expect(await post(`${server.url}/auth/logout`)).toBe(204);
  await stream;
  expect(await refusal(client.getMe())).toMatchObject({ status: 401 });
  expect(browser.cookies.has('revline_session')).toBe(false);
});

test('a callback counts only in the browser that began it, once, in time, and with its own code', async () => {
  const login = `${server.url}/auth/login`;
  provider.isDown = true;
  expect((await new Visitor().fetch(login)).status).toBe(503);
  provider.isDown = false;

  const browser = new Visitor();
  const [first, second, third, late] = await collect(
    (async function* () {
      for (let tab = 0; tab < 4; tab++) yield new URL(await browser.toCallback(login, ANN));
    })(),
  );
  expect((await new Visitor().fetch(first.href)).status).toBe(400);
  second.searchParams.set('code', third.searchParams.get('code')!);
  expect((await browser.fetch(second.href)).status).toBe(401);
  expect((await browser.fetch(first.href)).status).toBe(302);
  expect((await browser.fetch(first.href)).status).toBe(400);
  await server.pass(15 * 60_000);
  expect((await browser.fetch(late.href)).status).toBe(400);

  const otherNonce = new URL((await browser.fetch(login)).headers.get('location')!);
  otherNonce.searchParams.set('nonce', 'another');
  expect((await browser.fetch(await browser.toCallback(otherNonce.href, ANN))).status).toBe(401);
  expect(await server.events({ type: 'SignedIn' })).toHaveLength(1);
});

test('behind a proxy with a path, a sign-in outlasts a restart and comes back inside the console', async () => {
  const base = 'https://ops.example.com/revline';
  configure(`  groupsClaim: realm.roles\nserve: {publicUrl: "${base}"}`);
  await server.restart();
  provider.serve(base, { inIdToken: true });
  provider.accounts[ANN] = { realm: { roles: ['20'] } };
  const browser = new Visitor((address) => address.replace('https://ops.example.com', server.url));
  const callback = await browser.toCallback(`${base}/auth/login?returnTo=/revline/members`, ANN);
  await server.restart();
  const { headers } = await browser.fetch(callback);
  expect(headers.get('location')).toBe(`${base}/members`);
  expect(headers.getSetCookie().at(-1)).toMatch(/Path=\/revline; HttpOnly; Secure/);
  expect(await browser.clientOf(server.url).getMe()).toMatchObject({ role: 'auditor' });
  const logOut = (origin: string) => browser.fetch(`${base}/auth/logout`, { method: 'POST', headers: { origin } });
  expect([(await logOut(server.url)).status, (await logOut('https://ops.example.com')).status]).toEqual([403, 204]);

  const outside = ['//example.org/runs', '/\\example.org/runs', 'javascript:1', '/runs/../auth/login', '/revline//x'];
  for (const wanted of outside) expect(consoleAddress(wanted, base)).toBe('/');
});

describe('on two nodes', () => {
  const nodes = useNodes();
  let esdb: EsdbStandIn | undefined;
  afterAll(() => esdb?.stop());

  test('a sign-in begins on one and ends on the other, and both know at once when it is over', async () => {
    const postgres = process.env.REVLINE_TEST_POSTGRES;
    const store = postgres ? await createDatabase(postgres) : (esdb = await new EsdbStandIn().start()).url;
    const base = 'https://ops.example.com';
    configure(`serve: {publicUrl: "${base}"}`);
    provider.serve(base);
    const [one, other] = [await nodes.start(store, options), await nodes.start(store, options)];
    const browser = new Visitor((address) => address.replace(base, address.includes('/login') ? one.url : other.url));
    const signOut = () => browser.fetch(`${base}/auth/logout`, { method: 'POST' });
    const remove = (member: string) => other.admin.removeMember({ member });

    for (const end of [signOut, remove]) {
      await browser.signIn(base, ANN);
      const client = browser.clientOf(one.url);
      const { name } = await client.getMe();
      const stream = collect(await client.streamEvents()).catch(() => undefined);
      await end(name);
      expect(await refusal(client.pauseAgent({ agent }))).toMatchObject({ status: 401 });
      await stream;
    }
  });
});

test('the verifier holds an approval to requireSignedInReview', async () => {
  const [ann, bob] = [await signedIn(ANN), await signedIn(BOB)];
  await server.admin.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  await server.admin.changePolicy({ requireSignedInReview: true });
  const { number: revision, hash } = await ann.client.forkRevision({ agent, config: { instructions: 'Ask.' } });
  expect(await server.admin.getReview({ agent, revision })).toMatchObject({ mayApprove: false, awaited: true });
  expect(await refusal(server.admin.approveRevision({ agent, revision, hash }))).toMatchObject({
    code: 'sign-in-required',
  });
  await bob.client.approveRevision({ agent, revision, hash });
  await ann.client.activateRevision({ agent, revision });
  const copy = await copyOf(server);
  await verify(copy);

  const faultWith = async (change: (entry) => object | false) => {
    const events = copy.events.map((event) => ({ ...event, entry: { ...event.entry, ...change(event.entry) } }));
    return (await faultOf(verify(signed(events)))).message;
  };
  const byToken = ({ type }) => type === 'RevisionApproved' && { signedIn: undefined };
  expect(await faultWith(byToken)).toContain('with a token');
  expect(await faultWith(({ type }) => type === 'RevisionApproved' && { actor: 'admin' })).toContain('had no session');
  expect(await faultWith(({ type }) => type === 'DraftForked' && { actor: 'admin' })).toContain('bound to no person');
  expect(
    await faultWith(({ type, data }) => type === 'MemberBound' && { data: { ...data, identity: 'one' } }),
  ).toContain('same person');
  const policy = copy.events.find(({ entry }) => entry.type === 'PolicyChanged')!;
  const underLaterPolicy = copy.events.flatMap((event) => {
    if (!byToken(event.entry)) return event === policy ? [] : [event];
    const { time } = event.entry;
    return [
      { ...event, entry: { ...event.entry, signedIn: undefined } },
      { ...policy, entry: { ...policy.entry, time } },
    ];
  });
  expect((await faultOf(verify(signed(underLaterPolicy)))).message).toContain('without the review');
});

test('an approval by token is asked for again once the policy is on', async () => {
  const { client } = await signedIn(ANN);
  await server.admin.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  await server.admin.promoteAgent({ agent });
  const { number: revision, hash } = await client.forkRevision({ agent, config: { instructions: 'Ask.' } });
  await server.admin.approveRevision({ agent, revision, hash });
  await server.admin.changePolicy({ requireSignedInReview: true });
  expect((await server.admin.getAttention()).items).toMatchObject([{ kind: 'review', mayAct: false }]);
});

test('a restore does not let in somebody who joined and was removed since the backup', async () => {
  const own = new TestServer({ ...options, ...ON_SQLITE });
  await own.create();
  try {
    const [logs, backup] = [join(own.data, 'logs'), join(server.data, 'backup')];
    await own.stop();
    cpSync(logs, backup, { recursive: true });
    await own.start();
    provider.serve(own.url);
    await new Visitor().signIn(own.url, ANN);
    await own.admin.removeMember({ member: (await own.admin.listPeople()).items[0].member });
    await own.stop();
    rmSync(logs, { recursive: true });
    cpSync(backup, logs, { recursive: true });
    await own.start({ restored: 'The disk failed' });
    provider.serve(own.url);
    expect(await (await new Visitor().signIn(own.url, ANN)).text()).toContain('was removed');
  } finally {
    await own.destroy();
  }
});

test('revline login keeps a session for that server alone, and logout ends it', async () => {
  const home = join(server.data, 'home');
  const cli = { cwd: server.data, env: { REVLINE_URL: server.url, XDG_CONFIG_HOME: home } };
  const login = spawnCli(['login', '--no-browser'], cli);
  const [closed, said] = [once(login, 'close'), text(login.stdout)];
  try {
    const [address] = /http\S+/.exec(String((await once(login.stderr, 'data'))[0]))!;
    const browser = new Visitor();
    const back = (await browser.fetch(await browser.toCallback(address, ANN))).headers.get('location')!;
    expect(browser.cookies.has('revline_session')).toBe(false);
    const body = JSON.stringify({ code: new URL(back).searchParams.get('code'), verifier: 'a guess' });
    expect((await fetch(`${server.url}/auth/token`, { method: 'POST', body })).status).toBe(401);
    expect((await fetch(new URL('?code=stray', back))).status).toBe(400);
    expect(await (await fetch(back)).text()).toContain('You are signed in');
    expect((await closed)[0]).toBe(0);
  } finally {
    login.kill();
  }
  expect(await said).toContain('as Ann Lee <ann@example.com> (person-');
  const logins = join(home, 'revline/logins');
  expect(readdirSync(logins).map((name) => statSync(join(logins, name)).mode & 0o777)).toEqual([0o600]);

  expect((await runCli(['whoami', '--url', `${server.url}/other`], cli)).stderr).toContain('Found no token');
  expect((await runCli(['logout'], cli)).stdout).toContain('Signed out');
  expect(readdirSync(logins)).toEqual([]);
  const log = await runCli(['log', '--type', 'SignedOut'], {
    env: { ...cli.env, REVLINE_TOKEN: 'admin-token-for-tests' },
  });
  expect(log.stdout).toMatch(/Ann Lee <ann@example.com> \(person-\w+\), signed in/);
});

test('an http issuer is refused off loopback, and a missing secret stops the start', async () => {
  delete process.env.TEST_SIGN_IN_SECRET;
  await expect(server.restart()).rejects.toThrow('TEST_SIGN_IN_SECRET, which is not set');
  const signIn = { ...provider.settings, issuer: 'http://127.0.0.1.example.com', roles: {} };
  writeFileSync(options.config, JSON.stringify({ signIn }));
  expect(() => readOperatorFile(options.config)).toThrow('loopback only');
});
