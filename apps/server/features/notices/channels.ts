import { Inject, Injectable } from '@nestjs/common';
import { createTransport } from 'nodemailer';
import { Webhook } from 'standardwebhooks';
import { AlertRecipients } from '#libs/api/routes/notices';
import type { Clock } from '#libs/clock/clock';
import { serves } from '#libs/configuration/names';
import { invalidField, Refusal } from '#libs/domain/kernel/refusal';
import type { Recipients } from '#libs/domain/notices/decisions';
import type { AlertFailure } from '#libs/domain/notices/events';
import { CLOCK, OPERATOR_FILE } from '../../platform/config/node.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Workspace } from '../../platform/workspaces/workspace.js';

const TIMEOUT_MILLISECONDS = 10_000;

/** Names and numbers only: what a run read or wrote never leaves in an alert. */
export interface Report {
  alert: string;
  workspace: string;
  agent: string;
  run: string;
  source: string;
  revision: number | null;
  reason: string | null;
  failedAt: string;
}

export type Channel = (report: Report) => Promise<void>;

class Rejection extends Error {
  constructor(readonly responseCode: number) {
    super(`The endpoint answered ${responseCode}`);
  }
}

export function failureOf(error: unknown): AlertFailure {
  if (error instanceof Refusal) return { cause: 'not-configured' };
  const { responseCode: status } = error as { responseCode?: number };
  return status ? { cause: 'refused', status } : { cause: 'unreachable' };
}

function notConfigured(field: string, what: string): Refusal {
  return invalidField(field, `${what}. Ask whoever runs this server to set it up`);
}

function letterFor({ workspace, agent, run, source, revision, reason, failedAt }: Report): string {
  return [
    `Workspace: ${workspace}`,
    `Agent:     ${agent}, revision ${revision}`,
    `Run:       ${run} (${source})`,
    `Failed:    ${failedAt}, ${reason ?? 'as its worker reported'}`,
    '',
    `To read it: revline runs show ${run}`,
    '',
  ].join('\n');
}

@Injectable()
export class Channels {
  constructor(
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
    @Inject(CLOCK) private readonly clock: Clock,
  ) {}

  /** A channel that cannot work is refused now, and not found out at the first failure. */
  recipients({ name, keys }: Workspace, { email, endpoint }: Partial<AlertRecipients>): Recipients {
    if (email) this.mail(name, email);
    if (endpoint) this.endpoint(name, endpoint);
    return {
      email: email ? { address: email, hash: keys.digest('address', email) } : undefined,
      endpoint: endpoint ?? undefined,
    };
  }

  /** Refuses where the operator's file gives this workspace no usable mail server. */
  mail(workspace: string, to: string): Channel {
    const { mail } = this.operatorFile;
    if (!mail || !serves(mail, workspace)) throw notConfigured('email', 'no mail server serves this workspace');
    const pass = mail.passwordEnv && process.env[mail.passwordEnv];
    if (mail.user && !pass) throw notConfigured('email', "the mail server's password is not in the environment");
    return async (report) => {
      const transport = createTransport({
        host: mail.host,
        port: mail.port ?? (mail.tls === 'implicit' ? 465 : 587),
        secure: mail.tls === 'implicit',
        requireTLS: mail.tls === 'starttls',
        ignoreTLS: mail.tls === 'none',
        auth: mail.user ? { user: mail.user, pass } : undefined,
        dnsTimeout: TIMEOUT_MILLISECONDS,
        connectionTimeout: TIMEOUT_MILLISECONDS,
        greetingTimeout: TIMEOUT_MILLISECONDS,
        socketTimeout: TIMEOUT_MILLISECONDS,
      });
      await transport.sendMail({
        from: mail.from,
        to: { name: '', address: to },
        messageId: `<${report.alert}@revline.invalid>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        subject: `A run of ${report.agent} failed on revision ${report.revision}`,
        text: letterFor(report),
      });
    };
  }

  /** Refuses where the operator's file gives this workspace no usable endpoint of that name. */
  endpoint(workspace: string, name: string): Channel {
    const { operatorFile, clock } = this;
    const endpoint = new Map(Object.entries(operatorFile.alertEndpoints)).get(name);
    if (!endpoint || !serves(endpoint, workspace))
      throw notConfigured('endpoint', `no alert endpoint "${name}" serves this workspace`);
    let signer: Webhook;
    try {
      signer = new Webhook(process.env[endpoint.secretEnv] ?? '');
    } catch {
      throw notConfigured('endpoint', `the secret of "${name}" is not in the environment, as "whsec_" and base64`);
    }
    return async ({ alert, ...data }) => {
      const body = JSON.stringify({ type: 'run.failed', timestamp: data.failedAt, data });
      const seconds = Math.floor(clock.now() / 1000);
      const response = await fetch(endpoint.url, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': alert,
          'webhook-timestamp': String(seconds),
          'webhook-signature': signer.sign(alert, new Date(seconds * 1000), body),
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
      });
      await response.body?.cancel();
      if (!response.ok) throw new Rejection(response.status);
    };
  }
}
