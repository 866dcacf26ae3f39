import { describe, expect, test } from '@jest/globals';
import { activeRevision, findVersion } from '../revisions/state.js';
import { given, step } from '../testing/given.js';
import { agent, anAgent } from '../testing/steps.js';
import { aConnector, CRM } from '../testing/tool-steps.js';
import { acknowledge, unacknowledged } from './acknowledgment.js';
import { catalogNames, effectIn, keepOnlyConnectors, unenforcedAmong, wasEverOffered } from './catalog.js';

describe('the catalog', () => {
  test('names each tool after its connector', () =>
    given().when(aConnector()).thenReads(catalogNames, ['crm.find', 'crm.refund', 'crm.delete']));

  test('changes only when an offer does', () =>
    given(aConnector())
      .when(aConnector(), aConnector({ find: 'read' }))
      .then(['CatalogChanged', { tools: [{ name: 'find' }] }]));

  test('keeps the definitions where only an effect changes', () =>
    given(aConnector())
      .when(aConnector({ ...CRM, find: 'write' }))
      .thenExpect(({ state, pieces }) => expect([effectIn(state, 'crm.find'), pieces.size]).toEqual(['write', 1])));

  test("loses the tools of a connector that has left the operator's file", () => {
    given(aConnector())
      .when(step(keepOnlyConnectors, ['crm']))
      .then();
    given(aConnector())
      .when(step(keepOnlyConnectors, ['wiki']))
      .thenReads(catalogNames, []);
  });

  test('remembers that a dropped tool was once offered', () =>
    given(aConnector())
      .when(aConnector({ find: 'read' }))
      .thenReads((state) => ['refund', 'refnud'].map((name) => wasEverOffered(state, 'crm', name)), [true, false]));

  test("leaves a worker's own tools unenforced", () =>
    given(aConnector())
      .when(anAgent({ tools: ['crm.refund', 'Read', 'Bash(./test.sh)'] }))
      .thenReads(
        (state) => unenforcedAmong(state, findVersion(state, activeRevision(state, agent)).manifest),
        ['Read', 'Bash(./test.sh)'],
      ));
});

describe('an acknowledgment', () => {
  const accepting = (...tools: string[]) => step(acknowledge, agent, tools);

  test('is recorded once for a destructive tool', () =>
    given(aConnector(), anAgent())
      .when(accepting('crm.delete', 'crm.delete'), accepting('crm.delete'))
      .then(['DestructiveToolsAcknowledged', { tools: ['crm.delete'] }]));

  test('names a tool that the catalog lacks', () =>
    given(aConnector(), anAgent()).when(accepting('crm.delte')).thenRefused('invalid', 'crm.delte'));

  test('does not cover a tool that becomes destructive later', () =>
    given(aConnector(), anAgent(), accepting('crm.refund', 'crm.delete'))
      .when(aConnector({ ...CRM, refund: 'destructive' }))
      .thenReads((state) => unacknowledged(state, agent, ['crm.refund', 'crm.delete']), ['crm.refund']));

  test('holds for one agent', () =>
    given(aConnector(), anAgent(), anAgent({}, 'payroll'))
      .when(accepting('crm.delete'))
      .thenReads((state) => unacknowledged(state, 'payroll', ['crm.delete']), ['crm.delete']));
});
