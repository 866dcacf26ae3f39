import { expect, jest, test } from '@jest/globals';
import { connectToStore } from '#libs/event-log/connect';
import { Writer } from '#libs/writer/writer';
import { sql } from '../support/postgres-cluster.js';
import { describeWithPostgres } from '../support/postgres.js';
import { refusal } from '../support/server.js';
import { useNodes } from './nodes.js';

const agent = 'invoices';
const config = { instructions: 'Pay what is due.' };
const SECRET = 'a pasted secret';

describeWithPostgres('erasure, revocation and restores on two PostgreSQL nodes', (cluster) => {
  const nodes = useNodes();

  test.each(['open', 'closed'])('they hold on a node that hears no notice, with the workspace %s', async (how) => {
    const database = await cluster.createDatabase();
    const one = await nodes.start(database);
    const store = await connectToStore(database, () => undefined);
    const other = await nodes.start(undefined, { store: () => ({ ...store, watch: undefined }) });
    const admin = one.clientFor((await one.admin.createWorkspace({ name: 'acme' })).token, 'acme');
    await admin.createAgent({ name: agent, config });
    const member = other.clientFor((await admin.addMember({ name: 'ops-1', role: 'admin' })).token, 'acme');
    const rest = () => nodes.clock.advance(how === 'closed' ? 6 * 60_000 : 0);

    await member.forkRevision({ agent, config: { instructions: SECRET }, activate: true });
    expect((await member.getActiveRevision({ agent })).config).toMatchObject({ instructions: SECRET });
    const { items } = await member.listEvents();
    const positions = items.filter((item) => JSON.stringify(item).includes(SECRET)).map(({ entry }) => entry.position);
    const asOf = items.length - 1;

    await rest();
    await admin.rollBack({ agent });
    expect((await member.getActiveRevision({ agent })).number).toBe(1);

    await rest();
    await admin.eraseContent({ positions, reason: 'It holds a key.' });
    expect((await member.getActiveRevision({ agent, asOf })).config).toBeNull();
    expect(JSON.stringify(await member.listEvents())).not.toContain(SECRET);
    expect(await sql(database, 'SELECT FROM revline_content WHERE piece LIKE $1', [`%${SECRET}%`])).toEqual([]);
    for (const node of [one, other]) expect((await node.everyByte()).includes(SECRET)).toBe(false);
    expect(await member.getCheckpoint()).toBe(await admin.getCheckpoint());

    await rest();
    const [token] = (await admin.listTokens({ member: 'ops-1' })).items;
    await admin.revokeToken({ member: 'ops-1', id: token!.id });
    expect((await refusal(member.listAgents())).status).toBe(401);
  });

  test('a command goes by the access at the head, on a node that hears no notice', async () => {
    const database = await cluster.createDatabase();
    const { admin } = await nodes.start(database);
    const store = await connectToStore(database, () => undefined);
    const other = await nodes.start(undefined, { store: () => ({ ...store, watch: undefined }) });
    for (const name of [agent, 'payroll']) await admin.createAgent({ name, config });
    const member = other.clientFor((await admin.addMember({ name: 'ops-1', role: 'auditor' })).token);
    const status = async (call: Promise<unknown>) => (await refusal(call)).status;
    expect(await status(member.requestRun({ agent }))).toBe(403);

    await admin.changeMember({ member: 'ops-1', role: 'admin' });
    await admin.requestRun({ agent: 'payroll' });
    const claim = () => member.claimRun({}, { idempotencyKey: 'once' });
    expect(await claim()).toMatchObject({ agent: 'payroll' });

    await admin.changeMember({ member: 'ops-1', role: 'worker', agents: [agent] });
    expect((await refusal(claim())).code).toBe('idempotency-key-reused');

    await admin.removeMember({ member: 'ops-1' });
    expect(await status(member.claimRun({ waitSeconds: -1 }))).toBe(401);
  });

  test('a command that arrives during a lost turn is not answered from that turn', async () => {
    const database = await cluster.createDatabase();
    const { admin } = await nodes.start(database);
    await admin.createAgent({ name: agent, config });
    await admin.pauseAgent({ agent });
    const store = await connectToStore(database, () => undefined);
    const log = await store.open('default');
    const other = await nodes.start(undefined, {
      store: () => ({ ...store, watch: undefined, open: async () => log }),
    });

    let thaw!: () => void;
    const frozen = new Promise<void>((resolve) => {
      jest.spyOn(log, 'withTurn').mockImplementationOnce(async (work) => {
        const length = await log.length();
        await new Promise<void>((resume) => ((thaw = resume), resolve()));
        return work(length);
      });
    });
    const early = other.admin.pauseAgent({ agent });
    await frozen;
    await admin.resumeAgent({ agent });
    const submit = jest.spyOn(Writer.prototype, 'submit');
    const late = other.admin.pauseAgent({ agent });
    while (submit.mock.calls.length === 0) await fetch(`${other.url}/healthz`);
    submit.mockRestore();
    thaw();
    await Promise.all([early, late]);
    expect((await admin.getAgent({ agent })).paused).toBe(true);
  });

  test('with no checkpoint, a node notices a restored database, and revokes again what another node did', async () => {
    const database = await cluster.createDatabase();
    const [one, other] = [await nodes.start(database), await nodes.start(database)];
    const { token } = await one.admin.addMember({ name: 'ops-1', role: 'operator' });
    await one.admin.createAgent({ name: agent, config });
    await one.admin.forkRevision({ agent, config: { instructions: SECRET } });
    await sql(database, 'CREATE TABLE backup AS TABLE revline_entries; CREATE TABLE pieces AS TABLE revline_content');
    await one.admin.removeMember({ member: 'ops-1' });
    await one.admin.eraseContent({ text: SECRET, reason: 'It holds a key.' });
    await other.admin.getMe();
    for (const node of [one, other]) await node.stop();
    await sql(database, 'TRUNCATE revline_entries, revline_content; INSERT INTO revline_entries TABLE backup');
    await sql(database, 'INSERT INTO revline_content TABLE pieces');

    for (const node of [other, one]) {
      await expect(node.start()).rejects.toThrow('--restored');
      await node.start({ restored: 'The disk failed' });
      expect((await refusal(node.clientFor(token).getMe())).status).toBe(401);
      expect(await sql(database, 'SELECT FROM revline_content WHERE piece LIKE $1', [`%${SECRET}%`])).toEqual([]);
    }
    expect(await one.events({ type: 'ContentErased' })).toHaveLength(1);
  });

  test('each node refuses a restored database until it has put the restore on record', async () => {
    const database = await cluster.createDatabase();
    const both = [await nodes.start(database), await nodes.start(database)] as const;
    await sql(database, 'CREATE TABLE backup AS TABLE revline_entries');
    await both[0].admin.createAgent({ name: agent, config });
    for (const node of both) await node.admin.getCheckpoint();
    for (const node of both) await node.stop();
    await sql(database, 'TRUNCATE revline_entries; INSERT INTO revline_entries TABLE backup');

    for (const node of both) {
      await expect(node.start()).rejects.toThrow('--restored');
      await node.start({ restored: 'The disk failed' });
    }
    for (const node of both) {
      await node.restart();
      expect((await node.admin.listAgents()).items).toEqual([]);
      expect(await node.events({ type: 'LogRestored' })).toMatchObject(
        both.map(() => ({ entry: { data: { contradicts: { size: 6 } } } })),
      );
    }
  });
});
