import { describe, expect, test } from '@jest/globals';
import { removeMember } from '../access/decisions.js';
import { after, by, digest, type Expected, given, SECOND, step, type Step } from '../testing/given.js';
import { acknowledged, changed, promoted, rolledBack } from '../testing/release-steps.js';
import { claimed, finished, requested, run, started, tested } from '../testing/run-steps.js';
import { agent, aMember, anAgent, backInDryRun, settings } from '../testing/steps.js';
import { aConnector, aCredential, called, CRM } from '../testing/tool-steps.js';
import { removeCredential, setRunAs } from '../tools/credentials.js';
import { finishCall } from './decisions.js';
import { CallRefusal, Handling } from './events.js';

const tools = ['crm.find', 'crm.refund', 'crm.delete'];
const inDryRun = [aConnector(), anAgent({ tools: ['crm.find', 'crm.refund', 'Read'] })];
const live = [inDryRun, promoted()];

const handled = (handling: Handling): Expected => ['ToolCalled', { handling }];
const refused = (reason: CallRefusal): Expected => ['ToolCalled', { handling: 'refused', reason }];

describe('a call is refused', () => {
  test('if the pinned revision lacks the tool, whose name then stays out of the entry', () =>
    given(live, started(), acknowledged(), changed({ tools }))
      .when(called('crm.delete'))
      .then(['ToolCalled', { handling: 'refused', reason: 'not-in-revision', tool: null }]));

  test('not because a later revision lacks the tool', () =>
    given(live, started(), changed({ tools: [] }))
      .when(called('crm.refund'))
      .then(handled('real')));

  test('if the catalog has lost the tool, or never had it', () =>
    given(live, started(), aConnector({ find: 'read' }))
      .when(called('crm.refund'), called('Read'))
      .then(refused('not-in-catalog'), refused('not-in-catalog')));

  test('if a rollback has put a destructive tool live, until somebody acknowledges it', () =>
    given(inDryRun, changed({ tools }), rolledBack(), promoted(), rolledBack({ to: 2 }), started())
      .when(called('crm.delete'), acknowledged(), called('crm.delete'))
      .then(refused('unacknowledged'), 'DestructiveToolsAcknowledged', handled('real')));

  test('if its connector is down', () =>
    given(live, started())
      .when(called('crm.refund', { line: { failure: 'connector-down' } }))
      .then(refused('connector-down')));

  test('off the record once its run has ended', () =>
    given(live, started(), finished()).when(called('crm.find')).thenAnswers({ next: 'ended' }));

  test('and ends its run, if that has lasted its seconds', () =>
    given(aConnector(), anAgent({ tools, limits: { seconds: 10 } }), started(), after(10 * SECOND))
      .when(called('crm.find'))
      .then(['RunFinished', { reason: 'limit-seconds' }]));
});

describe('a write is simulated', () => {
  test('in dry run, where a read is real', () =>
    given(inDryRun, started())
      .when(called('crm.find'), called('crm.refund'))
      .then(handled('real'), handled('simulated')));

  test.each<[string, Step]>([
    ['was in flight at the promotion', [inDryRun, started(), promoted()]],
    ['was waiting at the promotion', [inDryRun, requested(), promoted(), claimed()]],
    ['has seen a return to dry run', [live, started(), backInDryRun, promoted()]],
    ['is a test', [live, tested(1, { claim: true })]],
  ])('while the agent is live, if the run %s', (_, history) =>
    given(history).when(called('crm.refund')).then(handled('simulated')),
  );

  test('with no acknowledgment, though it is destructive', () =>
    given(aConnector(), anAgent({ tools }), started()).when(called('crm.delete')).then(handled('simulated')));
});

describe('a real call', () => {
  test('is recorded only with a session open, and is then to be sent', () => {
    given(live, started())
      .when(called('crm.refund', { line: undefined }))
      .then();
    given(live, started()).when(called('crm.refund')).thenAnswers({ next: 'send' });
  });

  test('is made by a test that asks for real writes', () =>
    given(live, tested(1, { claim: true, writes: 'real' }))
      .when(called('crm.refund'))
      .then(handled('real')));
});

describe("a member's credential", () => {
  const personal = [
    aConnector(CRM, true),
    ...['owner', 'ann'].map((name) => [aMember(name, 'editor'), aCredential(name)]),
    [aMember('ops', 'operator'), aCredential('ops')],
    by('owner', anAgent({ tools })),
  ];
  const asOps = step(setRunAs, agent, 'ops');
  const testBy = (member: string) => by(member, tested(1, { claim: true }));

  test.each<[string, string, Step]>([
    ['a run', 'owner', started()],
    ['a run of an agent with a run-as member', 'ops', [asOps, started()]],
    ["an operator's test", 'owner', testBy('ops')],
    ["an editor's test", 'ann', [asOps, testBy('ann')]],
  ])('for %s is that of %s', (_, member, history) =>
    given(personal, history)
      .when(called('crm.find'))
      .then(['ToolCalled', { handling: 'real', member }]),
  );

  test("that is missing is replaced by nobody else's", () => {
    given(personal, step(removeCredential, 'ann', 'crm'), testBy('ann'))
      .when(called('crm.find'))
      .then(refused('no-credential'));
    given(personal, asOps, step(removeMember, 'ops'), started())
      .when(called('crm.find'))
      .then(refused('no-credential'));
  });

  test('that has changed since the session was opened needs a new session', () =>
    given(personal, started())
      .when(called('crm.find', { line: { credential: digest('old'), maker: { node: 'node-1', seconds: 60 } } }))
      .thenAnswers({ next: 'connect' }));
});

describe('fixtures', () => {
  const answered = (tool: string, id: string) => [
    called(tool, { id }),
    step(finishCall, id, { outcome: 'succeeded', unheard: false, reply: { text: id } }),
  ];
  const consent = settings({ recordFixtures: true });
  const replay = [finished(), tested(1, { replayOf: run, fixtures: true, claim: true }, 'replay')];
  const again = (tool: string, more = {}) => called(tool, { run: 'replay', ...more });

  test('serve a replay the replies to the same call in order, and then the last', () =>
    given(live, consent, started(), answered('crm.find', 'first'), answered('crm.find', 'second'), replay)
      .when(again('crm.find'), again('crm.find'), again('crm.find'))
      .thenExpect(({ pieces }, events) => {
        const replies = events.map((event) => event.type === 'ToolCalled' && pieces.get(event.seals.reply!));
        expect(replies).toEqual([{ text: 'first' }, { text: 'second' }, { text: 'second' }]);
      }));

  test('that are missing leave a read refused, and a write simulated', () =>
    given(live, consent, started(), answered('crm.refund', 'first'), replay)
      .when(again('crm.refund'), again('crm.refund', { arguments: { order: 8 } }), again('crm.find'))
      .then(handled('replayed'), handled('simulated'), refused('no-fixture')));

  test('are not kept without consent', () =>
    given(live, started(), answered('crm.find', 'first'), consent, replay)
      .when(again('crm.find'))
      .then(refused('no-fixture')));
});
