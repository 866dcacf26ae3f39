import { attemptAlert, recordAttempt } from '#libs/domain/alerts/decisions';
import type { AlertFailure } from '#libs/domain/alerts/events';
import { ALERT_TIMER, alertRecipients, alerts } from '#libs/domain/alerts/state';
import { Refusal } from '#libs/domain/refusal';
import { findRun } from '#libs/domain/runs/state';
import { sealed } from '#libs/domain/sealed';
import { recorded } from '#libs/domain/state';
import type { Reactor, Site } from '../reactors/reactor.js';
import { runThroughOutages } from '../reactors/retries.js';
import { whenDue } from '../reactors/timer-reactor.js';
import { endpointChannel, failureOf, mailChannel } from './channels.js';

/** It goes to the recipients of this moment, so mending a mistyped address also mends the alerts still owed. */
async function send(site: Site, alert: string): Promise<void> {
  const { writer, content, name: workspace } = site.workspace;
  const { agent, run, channel, raisedAt: failedAt } = recorded(writer.state, alerts, [alert]);
  const { source, pin, reason = null } = findRun(writer.state, run);
  const { email, endpoint } = recorded(writer.state, alertRecipients, [agent]);
  const recipient = channel === 'email' ? await content.open<string | null>(sealed(email?.address)) : endpoint;
  if (!recipient) throw new Refusal('not-found', 'The recipient was removed or erased.');
  const through = (channel === 'email' ? mailChannel : endpointChannel)(site, recipient);
  await through({ alert, workspace, agent, run, source, revision: pin?.revision ?? null, reason, failedAt });
}

export const sendAlerts: Reactor = whenDue({
  kind: ALERT_TIMER,
  concurrency: 8,
  async perform(site, { id: alert }) {
    if (!(await site.run('@alerts', (context) => attemptAlert(context, alert)))) return;
    let failure: AlertFailure | undefined;
    try {
      await send(site, alert);
    } catch (error) {
      failure = failureOf(error);
      site.deployment.parts.logger.warn({ err: error, workspace: site.workspace.name, alert }, 'an alert was not sent');
    }
    await runThroughOutages(site, '@alerts', (context) => recordAttempt(context, alert, failure));
  },
});
