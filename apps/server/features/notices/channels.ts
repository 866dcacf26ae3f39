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
import { EndpointUrl } from '../../platform/config/notice-settings.js';
import { OperatorFile } from '../../platform/config/operator-file.js';
import { Workspace } from '../../platform/workspaces/workspace.js';
import { forMail, forProgram, forSlack, type Message } from './messages.js';

const TIMEOUT_MILLISECONDS = 10_000;

export type Channel = (message: Message) => Promise<void>;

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
    return async (message) => {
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
        messageId: `<${message.id}@revline.invalid>`,
        headers: { 'Auto-Submitted': 'auto-generated' },
        ...forMail(message),
      });
    };
  }

  /** Refuses where the operator's file gives this workspace no usable endpoint of that name. */
  endpoint(workspace: string, name: string): Channel {
    const { operatorFile, clock } = this;
    const endpoint = new Map(Object.entries(operatorFile.alertEndpoints)).get(name);
    if (!endpoint || !serves(endpoint, workspace))
      throw notConfigured('endpoint', `no alert endpoint "${name}" serves this workspace`);
    const url = endpoint.url ?? EndpointUrl.safeParse(process.env[endpoint.urlEnv!]).data;
    if (!url) throw notConfigured('endpoint', `the address of "${name}" is not in the environment`);
    let signer: Webhook | undefined;
    try {
      if (endpoint.secretEnv) signer = new Webhook(process.env[endpoint.secretEnv] ?? '');
    } catch {
      throw notConfigured('endpoint', `the secret of "${name}" is not in the environment, as "whsec_" and base64`);
    }
    async function post(id: string, payload: object): Promise<void> {
      const body = JSON.stringify(payload);
      const seconds = Math.floor(clock.now() / 1000);
      const response = await fetch(url!, {
        method: 'POST',
        headers: {
          'content-type': 'application/json',
          'webhook-id': id,
          'webhook-timestamp': String(seconds),
          ...(signer && { 'webhook-signature': signer.sign(id, new Date(seconds * 1000), body) }),
        },
        body,
        redirect: 'manual',
        signal: AbortSignal.timeout(TIMEOUT_MILLISECONDS),
      });
      await response.body?.cancel();
      if (!response.ok) throw new Rejection(response.status);
    }
    return async (message) => {
      if (endpoint.format === 'slack') return post(message.id, forSlack(message));
      // There are several only where Slack was the recipient at the first attempt.
      for (const notice of message.notices) await post(notice.id, forProgram(message, notice));
    };
  }
}
