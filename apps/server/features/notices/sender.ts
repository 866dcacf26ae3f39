import { Inject } from '@nestjs/common';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import { recorded } from '#libs/domain/kernel/state';
import { ALERTS, recordAttempt } from '#libs/domain/notices/decisions';
import { type Alert, alertRecipients } from '#libs/domain/notices/state';
import { findRun } from '#libs/domain/runs/state';
import { Handlers } from '../../platform/discovery/handlers.js';
import { type Outcome, whenOwed } from '../../platform/outbox/outbox.js';
import type { ReactorContext } from '../../platform/timers/reactor.js';
import { Channels, failureOf } from './channels.js';

@Handlers()
export class AlertSender {
  constructor(@Inject(Channels) private readonly channels: Channels) {}

  readonly sendWhenOwed = whenOwed(ALERTS, {
    actor: '@alerts',
    concurrency: 8,
    attempt: (reactor, alert) => this.send(reactor, alert),
    failed({ workspace }, { id: alert }, error) {
      workspace.logger.warn({ err: error, alert }, 'an alert was not sent');
      return (context) => recordAttempt(context, alert, failureOf(error));
    },
  });

  /** It goes to the recipients of this moment, so mending a mistyped address also mends the alerts still owed. */
  private async send(reactor: ReactorContext, owed: Alert): Promise<Outcome> {
    const { id: alert, agent, run, channel, raisedAt: failedAt } = owed;
    const { writer, content, name: workspace } = reactor.workspace;
    const { source, pin, reason = null } = findRun(writer.state, run);
    const { email, endpoint } = recorded(writer.state, alertRecipients, [agent]);
    const recipient = channel === 'email' ? await content.open<string | null>(sealed(email?.address)) : endpoint;
    if (!recipient) throw new Refusal('not-found', 'The recipient was removed or erased.');
    const through = this.channels[channel === 'email' ? 'mail' : 'endpoint'](workspace, recipient);
    await through({ alert, workspace, agent, run, source, revision: pin?.revision ?? null, reason, failedAt });
    return (context) => recordAttempt(context, alert);
  }
}
