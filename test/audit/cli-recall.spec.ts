import { randomUUID } from 'node:crypto';
import { expect, test } from '@jest/globals';
import { parse } from 'csv-parse/sync';
import { servedForTests } from '../support/cli.js';

const served = servedForTests();
const agent = 'refunds';

test('a rollback says what is left to look at, and the recall list and the post-mortem become files', async () => {
  const { client } = served;
  await client.createAgent({ name: agent, config: { instructions: 'Refund.' } });
  await client.forkRevision({ agent, config: { instructions: 'Refund twice.' }, activate: true });
  const at = new Date().toISOString();
  const steps = ['a', 'b'].map((id) => ({ type: 'tool_use', id, name: 'refund', input: { to: '東京' } }));
  const run = { agent, revision: 2, startedAt: at, endedAt: at, outcome: 'completed' as const };
  await client.reportRuns({
    runs: [{ user: '=Zoë', steps }, { user: 'bob' }].map((own) => ({ ...run, ...own, id: randomUUID() })),
  });

  expect(await served.ok(`rollback ${agent} --yes`)).toMatch(
    /Rolled back[^]*Revision 2 had 2 runs for 2 users.*2 calls/,
  );
  const csv = await served.ok(`recall ${agent} 2 --csv`);
  expect(csv).toMatch(/^\ufeffrun,user,conversation,case,issues,tool,arguments,status,/);
  const write = { user: "'=Zoë", tool: 'refund', arguments: '{"to":"東京"}', source: 'transcript' };
  expect(parse(csv, { bom: true, columns: true })).toMatchObject([write, write, { user: 'bob', tool: '' }]);
  expect(await served.ok(`postmortem ${agent} --revision 2 --html`)).toMatch(
    /^<!doctype html>[^]*<svg [^]*<\/html>\n$/,
  );
});
