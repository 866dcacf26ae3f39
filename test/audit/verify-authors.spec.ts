import { beforeEach, expect, test } from '@jest/globals';
import fc from 'fast-check';
import { applyRules } from '#libs/verify/rules';
import { World } from '#libs/verify/world';
import { useServer } from '../support/server.js';
import { copyOf, faultOf, signed, verify } from './forgery.js';

const server = useServer();
const agent = 'invoices';
const MEMBERS = ['ann', 'bob', 'cy'];
let clients;

beforeEach(async () => {
  clients = {};
  for (const name of MEMBERS) clients[name] = await server.member(name, 'operator');
  await server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } });
});

test("a forged approval of a colleague's fork of your own text, or by somebody who may give none, is found", async () => {
  const { ann, bob, cy } = clients;
  await server.member('ed', 'editor');
  await server.admin.createAgent({ name: 'other', config: { instructions: 'Sort.' } });
  await server.member('elsewhere', 'operator', ['other']);
  await server.admin.changePolicy({ requireReview: true });
  await ann.forkRevision({ agent, config: { instructions: 'Pay Ann.' } });
  const { number: revision, hash } = await bob.forkRevision({ agent, from: 2 });
  expect(await ann.getReview({ agent, revision })).toEqual({
    mayApprove: false,
    reason: expect.stringContaining('what you saved in revision 2'),
    awaited: true,
    trials: [],
    trialRequired: null,
  });
  await cy.approveRevision({ agent, revision, hash });
  const { events } = await copyOf(server);
  await verify(signed(events));

  const { entry } = events.at(-1)!;
  const faults = { ann: 'text that they saved', ed: 'no operator', elsewhere: 'no operator', '@server': 'no operator' };
  for (const [actor, words] of Object.entries(faults)) {
    entry.actor = actor;
    const fault = { position: entry.position, message: expect.stringContaining(words) };
    expect(await faultOf(verify(signed(events)))).toEqual(fault);
  }
});

test('an approval of your own text, saved again by a colleague, is found, unless 0.1.0 took it', async () => {
  const { ann, bob, cy } = clients;
  for (const member of [ann, bob]) await member.forkRevision({ agent, config: { instructions: 'Pay Ann.' } });
  await cy.approveRevision({ agent, revision: 3, hash: (await cy.getRevision({ agent, revision: 3 })).hash });
  const { events } = await copyOf(server);
  const { entry } = events.at(-1)!;
  entry.actor = 'ann';
  expect((await faultOf(verify(signed(events)))).position).toBe(entry.position);
  for (const earlier of events) earlier.entry.version = 1;
  await verify(signed(events));
});

test('the verifier and the server agree on who may approve, through forks, old versions and staging copies', async () => {
  const move = fc.record({
    kind: fc.constantFrom(
      'fork',
      'fork',
      'fork',
      'save',
      'save',
      'save',
      'activate',
      'activate',
      'approve',
      'deploy',
      'rebase',
    ),
    member: fc.constantFrom(...MEMBERS),
    staged: fc.boolean(),
    back: fc.nat(2),
    version: fc.nat(2),
  });
  const moves = fc.sample(fc.noBias(move), { seed: Number(process.env.MODEL_SEED ?? 1), numRuns: 60 });
  const world = new World();
  const names = [agent];
  let [after, inherited] = [-1, 0];
  for (const [at, { kind, member, staged, back, version }] of moves.entries()) {
    const client = clients[member];
    if (at === 15) names.push((await client.createStagingCopy({ agent, name: 'staging' })).name);
    if (at === 50) await client.promoteAgent({ agent });
    const name = names.at(staged ? -1 : 0)!;
    const { items } = await client.listRevisions({ agent: name, order: 'desc', limit: 3 });
    const chosen = items[back % items.length];
    const place = { agent: name, revision: chosen.number };
    const replaces = (await client.getAgent({ agent: kind === 'deploy' ? agent : name })).activeRevision;
    const acts = {
      fork: () =>
        client.forkRevision({ agent: name, from: chosen.number, fromVersion: (version % chosen.version) + 1 }),
      save: () =>
        client.saveRevision({ ...place, config: { instructions: `${at % 4}` }, ifMatch: `${chosen.version}` }),
      rebase: () => client.rebaseDraft({ ...place, keep: 'theirs' }),
      activate: () => client.activateRevision({ ...place, replaces }),
      approve: () => client.approveRevision({ ...place, hash: chosen.hash }),
      deploy: () => client.deployStagingCopy({ agent: names.at(-1), replaces }),
    };
    await acts[kind]().catch((error) => expect(error.problem.status).toBe(409));
    for (const { entry } of await server.events(after < 0 ? {} : { after })) {
      applyRules(world, entry);
      after = entry.position;
    }

    const [{ number, version: latest, hash }] = (await client.listRevisions({ agent: name, order: 'desc' })).items;
    const data = { agent: name, revision: number, version: latest, hash };
    const { approved } = world.revision(data);
    const home = world.homesOf(name).get(hash)!;
    for (const actor of MEMBERS) {
      const { mayApprove, reason } = await clients[actor].getReview({ agent: name, revision: number });
      const approval = expect(() => applyRules(world, { type: 'RevisionApproved', actor, data }));
      if (mayApprove) approval.not.toThrow();
      else approval.toThrow(/saved/);
      world.revision(data).approved = approved;
      world.homesOf(name).set(hash, home);
      inherited += Number(reason?.includes('comes from') ?? false);
    }
  }
  expect(inherited).toBeGreaterThan(0);
}, 60_000);
