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
