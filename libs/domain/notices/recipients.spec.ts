import { test } from '@jest/globals';
import { digest, given, step } from '../testing/given.js';
import { failed, finished, interrupted, leaseLapsed, run, started, tested } from '../testing/run-steps.js';
import { agent, anAgent } from '../testing/steps.js';
import { setRecipients } from './decisions.js';

const email = { hash: digest('ops@example.com'), address: 'ops@example.com' };
const alerting = (recipients: Parameters<typeof setRecipients>[2]) => step(setRecipients, agent, recipients);
const watched = [anAgent(), alerting({ endpoint: 'desk' })];

test('recipients are recorded when they change, with the address sealed', () =>
  given(anAgent())
    .when(alerting({}), alerting({ email }), alerting({ email }), alerting({}))
    .then(
      ['AlertRecipientsChanged', { email: email.hash, endpoint: null }],
      ['AlertRecipientsChanged', { email: null }],
    ));

test('a failed production run raises an alert for each channel, in the command that ends it', () =>
  given(anAgent(), alerting({ email, endpoint: 'desk' }), started())
    .when(failed())
    .then('RunFinished', ['AlertRaised', { run, channel: 'email' }], ['AlertRaised', { run, channel: 'endpoint' }]));

test('so does a run whose worker is lost', () =>
  given(watched, started()).when(leaseLapsed).then('RunFinished', 'AlertRaised'));

test('a run that completes or is interrupted raises none', () => {
  given(watched, started()).when(finished()).then('RunFinished');
  given(watched, started()).when(interrupted()).then('RunFinished');
});

test('a failed test run raises none', () =>
  given(watched, tested(1, { claim: true }))
    .when(failed())
    .then('RunFinished'));

test('nor does a run of an agent whose alerts were switched off', () =>
  given(watched, started(), alerting({})).when(failed()).then('RunFinished'));
