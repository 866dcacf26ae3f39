import type { Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { hostname } from 'node:os';
import { Inject } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { Description } from '#libs/api/routes/people';
import { Refusal } from '#libs/domain/kernel/refusal';
import { sealed } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import { alertPolicy, recipientsOf, recordAttempt, stillOwed } from '#libs/domain/notices/delivery';
import type { Alert } from '#libs/domain/notices/state';
import { findRun } from '#libs/domain/runs/state';
import { described } from '#projections/access/people';
import { OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { type Outcome, whenOwed } from '../../platform/outbox/outbox.js';
import type { ReactorContext } from '../../platform/timers/reactor.js';
import { Channels, failureOf } from './channels.js';
import type { Notice } from './messages.js';

function noticeOf(state: RecordReader, workspace: string, alert: Alert): Notice {
  const { id, notice: type, raisedAt: timestamp, agent, run, facts } = alert;
  const data = { workspace, ...(agent && { agent }), ...(run && { run }), ...facts };
  if (type !== 'run.failed') return { id, type, timestamp, data };
  const { source, pin, reason = null } = findRun(state, run!);
  return {
    id,
    type,
    timestamp,
    data: { ...data, source, revision: pin?.revision ?? null, reason, failedAt: timestamp },
  };
}

@Handlers()
export class AlertSender {
  constructor(
    @Inject(Channels) private readonly channels: Channels,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
    @Inject(HttpAdapterHost) private readonly http: HttpAdapterHost,
  ) {}

  readonly sendWhenOwed = whenOwed(
    alertPolicy((endpoint) => this.operatorFile.alertEndpoints[endpoint]?.format === 'slack'),
    {
      actor: '@alerts',
      concurrency: 32,
      attempt: (reactor, alert) => this.send(reactor, alert),
      failed({ workspace }, alert, error) {
        workspace.logger.warn({ err: error, alert }, 'an alert was not sent');
        return (context) => recordAttempt(context, alert, failureOf(error));
      },
    },
  );

  private async send(reactor: ReactorContext, id: string): Promise<Outcome> {
    const { writer, content, name: workspace } = reactor.workspace;
    const owed = stillOwed(writer.state, id);
    const notices = owed.map((alert) => noticeOf(writer.state, workspace, alert));
    const { email, endpoint } = (owed[0] && recipientsOf(writer.state, owed[0])) ?? {};
    const recipient = endpoint ?? (await content.open<string | null>(sealed(email?.address)));
    if (!recipient) throw new Refusal('not-found', 'The recipient was removed or erased.');
    const through = this.channels[endpoint ? 'endpoint' : 'mail'](workspace, recipient);
    const { person } = await content.open<{ person?: Description }>(
      described(writer.state, String(notices.at(-1)!.data.by ?? '')),
    );
    const console = this.operatorFile.serve.publicUrl ?? this.ownAddress();
    await through({ id, workspace, notices, console, person: person?.name ?? undefined });
    return (context) => recordAttempt(context, id);
  }

  /** Never from a request's headers, with which a caller could put any link into a notice. */
  private ownAddress(): string {
    const { address, port } = (this.http.httpAdapter.getHttpServer() as Server).address() as AddressInfo;
    const host = ['0.0.0.0', '::'].includes(address) ? hostname() : address;
    return `http://${isIPv6(host) ? `[${host}]` : host}:${port}`;
  }
}
