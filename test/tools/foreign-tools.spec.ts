import { expect, test } from '@jest/globals';
import { useCrm } from '../support/crm.js';
import { refusal, useServer } from '../support/server.js';

const crm = useCrm();
const server = useServer({ config: crm.config });
const push = (tools: string[], gates?: string[]) =>
  server.admin.pushAgentFile({ agent: 'a', config: { instructions: 'Go.', tools, gates } });

test('a tool with a dot that names no connector is unenforced, in a draft and a run too', async () => {
  const unenforced = ['github.vscode-pull-request-github/issue_fetch', 'microsoft.docs.mcp', 'billing.refund'];
  expect(await push(['crm.refund', ...unenforced])).toMatchObject({ unenforced, agent: { unenforced } });
  expect(await server.admin.requestRun({ agent: 'a', claim: true })).toMatchObject({ unenforced });
  expect(await push(['a.b'])).toMatchObject({ result: 'drafted', unenforced: ['a.b'] });
  expect(await server.admin.getRevision({ agent: 'a', revision: 2 })).toMatchObject({ unknownTools: [] });
});

test("a slip in a connector's tool, or in a gate, is refused", async () => {
  const { errors } = await refusal(push(['crm.refnud', 'CRM.x', ' crm.refund', 'cmr.refund'], ['billing.refund']));
  expect(errors).toHaveLength(5);
  expect((await refusal(push(['billing.refund'], ['billing.refund']))).status).toBe(422);
});
