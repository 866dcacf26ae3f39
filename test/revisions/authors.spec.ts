import { beforeEach, expect, test } from '@jest/globals';
import type { Client, ProblemError } from '#libs/api/client';
import { useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const saying = (instructions: string) => ({ instructions });
let author: Client;
let colleague: Client;

beforeEach(async () => {
  [author, colleague] = [await server.member('ops-1', 'operator'), await server.member('ops-2', 'operator')];
  await author.createAgent({ name: agent, config: saying('one') });
  await server.admin.changePolicy({ requireReview: true });
});

async function approval(by: Client, revision: number, of = agent) {
  const at = { agent: of, revision };
  const { hash } = await by.getRevision(at);
  return by.approveRevision({ ...at, hash }).then(
    () => 'approved',
    (error: ProblemError) => error.problem.code,
  );
}

test("a colleague's forks of a draft, changed or not, do not let its author approve it", async () => {
  await author.forkRevision({ agent, config: saying('two') });
  await colleague.forkRevision({ agent, from: 2 });
  await colleague.forkRevision({ agent, from: 3, config: saying('two, and more') });
  expect([await approval(author, 3), await approval(author, 4)]).toEqual(['self-approval', 'self-approval']);
  expect(await approval(server.admin, 4)).toBe('approved');
});

test('a restored version keeps its authors, though a later one was approved, and gains none who saved later', async () => {
  const later = await server.member('ops-3', 'operator');
  await author.forkRevision({ agent, config: saying('two') });
  await later.saveRevision({ agent, revision: 2, config: saying('three'), ifMatch: '2' });
  await approval(server.admin, 2);
  await colleague.forkRevision({ agent, from: 2, fromVersion: 2 });
  expect([await approval(author, 3), await approval(later, 3)]).toEqual(['self-approval', 'approved']);
});

test('the authors of a staged proposal follow its draft too', async () => {
  const { id: proposal } = await author.proposeForAgent({ agent, instruction: 'Say two', config: saying('two') });
  await colleague.stageProposal({ proposal });
  await colleague.forkRevision({ agent, from: 2 });
  expect(await approval(author, 3)).toBe('self-approval');
});

test('what was approved, or has been live, holds its author no longer', async () => {
  await author.forkRevision({ agent, config: saying('two') });
  await approval(server.admin, 2);
  await colleague.forkRevision({ agent, from: 2 });
  expect(await approval(author, 3)).toBe('approved');

  await server.admin.changePolicy({ requireReview: false });
  await author.promoteAgent({ agent });
  await colleague.forkRevision({ agent });
  expect(await approval(author, 4)).toBe('approved');
});

test("whoever made an agent may approve a colleague's change to it, but no mere copy of it", async () => {
  await colleague.forkRevision({ agent });
  await colleague.forkRevision({ agent, config: saying('two') });
  await colleague.createStagingCopy({ agent, name: 'copy' });
  expect([await approval(author, 2), await approval(author, 1, 'copy')]).toEqual(['self-approval', 'self-approval']);
  expect(await approval(author, 3)).toBe('approved');
});

test('an activation in a staging copy frees no author, and making the copy makes none of its changes', async () => {
  await server.admin.createStagingCopy({ agent, name: 'copy' });
  await author.forkRevision({ agent: 'copy', config: saying('two'), activate: true });
  await colleague.forkRevision({ agent: 'copy', config: saying('two, and more'), activate: true });
  expect([await approval(author, 3, 'copy'), await approval(server.admin, 3, 'copy')]).toEqual([
    'self-approval',
    'approved',
  ]);
});

test('what a staging copy has deployed holds its author no more than it does in production', async () => {
  await server.admin.changePolicy({ requireReview: false });
  await author.createStagingCopy({ agent, name: 'copy' });
  await author.forkRevision({ agent: 'copy', config: saying('two'), activate: true });
  await author.deployStagingCopy({ agent: 'copy' });
  await colleague.forkRevision({ agent: 'copy', config: saying('three') });
  expect(await approval(author, 3, 'copy')).toBe('approved');
});

test('a configuration that a colleague saves again keeps its author, until it has been approved', async () => {
  await author.forkRevision({ agent, config: saying('two') });
  await colleague.forkRevision({ agent, config: saying('two') });
  await colleague.forkRevision({ agent, from: 3, config: saying('two, and more') });
  expect([await approval(author, 3), await approval(author, 4)]).toEqual(['self-approval', 'self-approval']);
  await approval(server.admin, 3);
  await colleague.forkRevision({ agent, config: saying('two') });
  expect(await approval(author, 5)).toBe('approved');
});

test('a deploy without review keeps the authors of what its revision was forked from', async () => {
  await server.admin.changePolicy({ requireReview: false });
  await server.admin.createStagingCopy({ agent, name: 'copy' });
  await author.forkRevision({ agent: 'copy', config: saying('two') });
  await colleague.forkRevision({ agent: 'copy', from: 2, config: saying('two, and more'), activate: true });
  await colleague.deployStagingCopy({ agent: 'copy' });
  expect([await approval(author, 2), await approval(server.admin, 2)]).toEqual(['self-approval', 'approved']);
});
