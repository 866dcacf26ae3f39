import { beforeEach, describe, expect, test } from '@jest/globals';
import type { Client } from '#libs/api/client';
import { copyOf, faultOf, signed, verify } from '../audit/forgery.js';
import { runCli } from '../support/cli.js';
import { ADMIN_TOKEN, refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const draft = { agent, revision: 2 };
/** A line for each letter. */
const lines = (letters: string) => ({ instructions: [...letters].join('\n') });
const revline = (words: string) =>
  runCli(words.split(' '), { env: { REVLINE_URL: server.url, REVLINE_TOKEN: ADMIN_TOKEN } });
let me: Client;
let colleague: Client;

beforeEach(async () => {
  [me, colleague] = [server.admin, await server.member('ops-1', 'operator')];
  await me.createAgent({ name: agent, config: lines('abcd') });
  await me.forkRevision({ agent, config: lines('Abcd') });
});

const goesLive = (letters: string) => colleague.forkRevision({ agent, config: lines(letters), activate: true });

describe('an outdated draft', () => {
  test('is rebased once, however many ask, and blame and the verifier follow', async () => {
    await goesLive('aBcd');
    expect((await revline(`activate ${agent} 2 --yes`)).stderr).toMatch(
      /Rebase it[^]*hint: `revline rebase invoices 2`/,
    );
    const rebases = () => Promise.all([me.rebaseDraft(draft), me.rebaseDraft(draft), revline(`rebase ${agent}`)]);
    expect(await server.appended(rebases)).toEqual(['RevisionSaved']);
    expect(await me.activateRevision(draft)).toMatchObject({ version: 3, config: lines('ABcd') });
    const { lines: blamed } = await me.getBlame({ agent });
    expect(blamed.map(({ member, revision }) => `${member} ${revision}`)).toEqual([
      'admin 2',
      'ops-1 3',
      'admin 1',
      'admin 1',
    ]);
    await me.forkRevision({ agent, from: 3, keepBase: true });
    const { events } = await copyOf(server);
    await verify(signed(events));
    events.find(({ entry }) => entry.data.rebasedOn)!.entry.data.rebasedOn = 1;
    expect((await faultOf(verify(signed(events)))).message).toContain('was active at the rebase');
  });

  test('follows a rollback, and keeps unsaved edits unsaved', async () => {
    await goesLive('aBcd');
    await me.putEdits({ ...draft, config: lines('AbcD') });
    await me.rebaseDraft(draft);
    await colleague.rollBack({ agent });
    expect(await me.getEdits(draft)).toMatchObject({ config: lines('ABcD'), savedSince: false });
    expect(await me.getRevision(draft)).toMatchObject({ config: lines('ABcd'), outdated: true });
    expect(await me.rebaseDraft(draft)).toMatchObject({ config: lines('Abcd'), outdated: false });
  });

  test('is left alone in a conflict, until a side is kept of what was seen', async () => {
    await goesLive('XbcD');
    const head = await server.head();
    expect(await refusal(me.rebaseDraft(draft))).toMatchObject({
      status: 409,
      code: 'merge-conflict',
      conflicts: [{ field: 'instructions', line: 1, base: 'a', mine: 'A', theirs: 'X' }],
    });
    expect((await refusal(me.rebaseDraft({ ...draft, keep: ['mine'], ifActive: 1 }))).code).toBe('active-changed');
    expect((await revline(`rebase ${agent}`)).stderr).toMatch(
      /instructions, line 1\n.*a\n +mine: +A\n +theirs: X[^]*--keep/,
    );
    expect(await server.head()).toBe(head);
    await revline(`rebase ${agent} --keep both`);
    expect((await me.getRevision(draft)).config).toEqual(lines('XAbcD'));
  });

  test('loses its approval, and whoever rebased it cannot give another', async () => {
    const reviewer = await server.member('ops-2', 'operator');
    await goesLive('Abcd');
    await me.changePolicy({ requireReview: true });
    const { hash } = await reviewer.approveRevision({ ...draft, hash: (await me.getRevision(draft)).hash });
    expect(await reviewer.rebaseDraft(draft)).toMatchObject({ hash, approvedBy: null, outdated: false });
    expect((await refusal(reviewer.approveRevision({ ...draft, hash }))).code).toBe('self-approval');
  });

  test("does not let an author approve their own words that it took from a staging copy's active revision", async () => {
    const copy = { agent: 'copy', revision: 2 };
    await me.createStagingCopy({ agent, name: 'copy' });
    await me.forkRevision({ agent: 'copy', config: lines('Abcd') });
    await colleague.forkRevision({ agent: 'copy', config: lines('abcD'), activate: true });
    const { hash } = await me.rebaseDraft(copy);
    expect((await refusal(colleague.approveRevision({ ...copy, hash }))).code).toBe('self-approval');
  });

  test('shows no hidden source in a conflict, and is merged whole', async () => {
    await goesLive('§bcD');
    await server.restart({ hideAgentSource: true });
    const problem = await refusal(server.admin.rebaseDraft(draft));
    expect(problem.conflicts).toMatchObject([{ field: 'instructions', line: null }]);
    expect(JSON.stringify(problem)).not.toContain('§');
    const guess = { ...draft, config: lines('abcd'), baseVersion: 1 };
    expect((await refusal(server.admin.rebaseDraft(guess))).code).toBe('source-hidden');
    await server.admin.rebaseDraft({ ...draft, keep: 'mine' });
    await server.restart();
    expect((await server.admin.getRevision(draft)).config).toEqual(lines('AbcD'));
  });

  test('cannot be merged from an erased base', async () => {
    await goesLive('aBcd');
    const [first] = await server.events({ type: ['RevisionSaved'] });
    await me.eraseContent({ positions: [first!.entry.position], reason: 'A secret' });
    expect((await refusal(me.rebaseDraft(draft))).code).toBe('content-erased');
  });

  test('stays outdated in a fork that keeps its base, as does a revision that is no longer active', async () => {
    await goesLive('aBcd');
    await me.rebaseDraft(draft);
    const fork = async (from: number, fromVersion?: number) =>
      (await me.forkRevision({ agent, from, fromVersion, keepBase: true })).outdated;
    expect([await fork(1), await fork(2, 2), await fork(2, 3), await fork(3)]).toEqual([true, true, false, false]);
  });
});

test("a stale save offers a rebase, which saves it together with the colleague's", async () => {
  await me.putEdits({ ...draft, config: lines('ABcd') });
  await colleague.saveRevision({ ...draft, config: lines('AbCd'), ifMatch: '2' });
  expect((await revline(`save ${agent}`)).stderr).toContain('`revline rebase invoices 2`');
  expect(await me.rebaseDraft(draft)).toMatchObject({ version: 4, config: lines('ABCd') });
  expect((await refusal(me.getEdits(draft))).code).toBe('not-found');
  expect((await me.rebaseDraft({ ...draft, config: lines('AbcD'), baseVersion: 2 })).config).toEqual(lines('ABCD'));
});

test('edits that another window changed are not replaced, discarded, saved over or promoted unseen', async () => {
  const { tag } = await me.putEdits({ ...draft, config: lines('one'), ifMatch: 'none' });
  const put = () => me.putEdits({ ...draft, config: lines('two'), ifMatch: `"${tag}"` });
  expect(await server.appended(() => put().then(put))).toEqual(['DraftEdited']);
  for (const late of [
    () => me.putEdits({ ...draft, config: lines('three'), ifMatch: tag }),
    () => me.discardEdits({ ...draft, ifMatch: tag }),
    () => me.saveRevision({ ...draft, config: lines('one'), ifMatch: '2', ifEdits: tag }),
    () => me.promoteAgent({ ...draft, ifEdits: 'none' }),
  ])
    expect(await refusal(late())).toMatchObject({ status: 412, code: 'stale-version' });
  expect((await me.putEdits({ ...draft, config: lines('unconditional') })).differs).toBe(true);
});

test('a proposal is applied with what was saved in its draft, and can be restored', async () => {
  const { id: proposal } = await me.proposeForAgent({ agent, instruction: 'Shout', config: lines('abcD') });
  await me.stageProposal({ proposal });
  await colleague.saveRevision({ agent, revision: 3, config: lines('abCD'), ifMatch: '2' });
  expect((await refusal(me.applyProposal({ proposal, draftHash: 'an earlier one' }))).code).toBe('hash-mismatch');
  expect(await revline(`apply ${proposal} --yes`)).toMatchObject({ code: 0 });
  expect(await me.getActiveRevision({ agent })).toMatchObject({ number: 3, config: lines('abCD') });
  expect(await me.restoreProposal({ proposal })).toMatchObject({ status: 'restored', previous: 1, decidedBy: 'admin' });
});
