import { expect, test } from '@jest/globals';
import { checked } from '../support/checked-client.js';
import { useCrm } from '../support/crm.js';
import { HeldRun } from '../support/gateway.js';
import { useServer } from '../support/server.js';
import { agent, tryWith, withDraft } from './scene.js';

const crm = useCrm();
const server = useServer({ config: crm.config });

const calling = (name: string, input: object) => ({
  role: 'assistant',
  tool_calls: [{ id: name, type: 'function', function: { name, arguments: JSON.stringify(input) } }],
});

test('the diff of actions counts each call once, from the gateway or the transcript, with writes first', async () => {
  const admin = checked(server.admin);
  await withDraft(admin, { tools: ['crm.find_customer', 'crm.refund', 'send_mail'] });
  await admin.promoteAgent({ agent });
  const report = await tryWith(admin, async (claim) => {
    const [isDraft, isFirst] = [claim.revision === 2, claim.input === 'Order one'];
    const run = await HeldRun.of(claim);
    await run.call('crm.find_customer', { id: isDraft && !isFirst ? 2 : 1 });
    const steps: unknown[] = isDraft ? [] : [calling('send_mail', { to: claim.input })];
    if (isDraft && isFirst) {
      await run.call('crm.refund', { order: 1 });
      steps.push(calling('crm__refund', { order: 1 }), { unknown: 'form', action: 'x' });
    }
    await admin.recordSteps({ ...run.report, steps });
    await run.mcp.close();
    return { output: 'Done' };
  });

  expect(report).toMatchObject({ verdict: 'passed', unenforced: ['send_mail'], unreadRuns: 1 });
  expect(report.actions).toMatchObject([
    { tool: 'crm.refund', effect: 'write', base: 0, candidate: 1, added: ['one'], onlyCandidate: 1 },
    { tool: 'send_mail', effect: null, base: 2, candidate: 0, dropped: ['one', 'two'], onlyBase: 2 },
    { tool: 'crm.find_customer', effect: 'read', base: 2, candidate: 2, added: [], changed: ['two'] },
  ]);
  expect(crm.calls('refund')).toEqual([]);
});
