import { Inject } from '@nestjs/common';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import { attemptAlert, recordAttempt } from '#libs/domain/notices/decisions';
import type { AlertFailure } from '#libs/domain/notices/events';
import { ALERT_TIMER, alertRecipients, alerts } from '#libs/domain/notices/state';
import { findRun } from '#libs/domain/runs/state';
import { Handlers } from '../../platform/discovery/handlers.js';
import type { ReactorContext } from '../../platform/timers/reactor.js';
import { runThroughOutages } from '../../platform/timers/retries.js';
import { whenDue } from '../../platform/timers/when-due.js';
import { Channels, failureOf } from './channels.js';

@Handlers()
export class AlertSender {
  constructor(@Inject(Channels) private readonly channels: Channels) {}

  readonly sendWhenDue = whenDue({
    kind: ALERT_TIMER,
    concurrency: 8,
    perform: async (reactor, { id: alert }) => {
      if (!(await reactor.run('@alerts', (context) => attemptAlert(context, alert)))) return;
      let failure: AlertFailure | undefined;
      try {
        await this.send(reactor, alert);
      } catch (error) {
        failure = failureOf(error);
        reactor.workspace.logger.warn({ err: error, alert }, 'an alert was not sent');
      }
      await runThroughOutages(reactor, '@alerts', (context) => recordAttempt(context, alert, failure));
    },
  });

  /** It goes to the recipients of this moment, so mending a mistyped address also mends the alerts still owed. */
  private async send(reactor: ReactorContext, alert: string): Promise<void> {
    const { writer, content, name: workspace } = reactor.workspace;
    const { agent, run, channel, raisedAt: failedAt } = recorded(writer.state, alerts, [alert]);
    const { source, pin, reason = null } = findRun(writer.state, run);
    const { email, endpoint } = recorded(writer.state, alertRecipients, [agent]);
    const recipient = channel === 'email' ? await content.open<string | null>(sealed(email?.address)) : endpoint;
    if (!recipient) throw new Refusal('not-found', 'The recipient was removed or erased.');
    const through = this.channels[channel === 'email' ? 'mail' : 'endpoint'](workspace, recipient);
    await through({ alert, workspace, agent, run, source, revision: pin?.revision ?? null, reason, failedAt });
  }
}
