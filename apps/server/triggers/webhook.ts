import { Webhook } from 'standardwebhooks';
import { Id } from '#libs/api/fields';
import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import type { Caller } from '#libs/domain/access/caller';
import { Refusal } from '#libs/domain/refusal';
import type { RecordReader } from '#libs/domain/state';
import { deliver } from '#libs/domain/triggers/decisions';
import { acceptedSecrets } from '#libs/domain/triggers/state';
import { isSameSecret, type Keys } from '#libs/keys/keys';
import { command, type Endpoint } from '../bus/endpoint.js';
import { type Session, systemSession } from '../bus/session.js';
import type { Deployment } from '../deployment/deployment.js';
import type { Request } from '../http/request.js';
import { inputOf } from './delivery-body.js';

const TOLERANCE_SECONDS = 300;

/** The same for a wrong address as for a wrong secret, so that neither workspaces nor triggers can be probed. */
function badSignature(): Refusal {
  return new Refusal('unauthenticated', "The signature does not match. Check the webhook's path and its secret.");
}

/** The library's own `verify` reads the system's clock, so only its signing is used. */
async function openSignedSession(deployment: Deployment, { params, headers, body }: Request): Promise<Session> {
  const { clock } = deployment.parts;
  const content = body ?? Buffer.alloc(0);
  if (content.length > LIMITS.valueBytes)
    throw new Refusal('too-large', `The body is past a webhook's limit of ${LIMITS.valueBytes / 1024} KiB.`);
  const [id, timestamp, signatures] = ['id', 'timestamp', 'signature'].map((name) =>
    headers[`webhook-${name}`]?.toString(),
  );
  if (!id || !timestamp || !signatures) {
    throw new Refusal(
      'unauthenticated',
      'Sign the delivery as Standard Webhooks does, in the headers webhook-id, webhook-timestamp and webhook-signature.',
    );
  }
  if (!(Math.abs(clock.now() / 1000 - Number(timestamp)) <= TOLERANCE_SECONDS)) {
    throw new Refusal(
      'unauthenticated',
      `webhook-timestamp must be in seconds since 1970, within ${TOLERANCE_SECONDS} of the server's clock. Sign the delivery again.`,
    );
  }

  const trigger = Id.safeParse(params.trigger).data;
  if (trigger === undefined) throw badSignature();

  let signedWith: string | undefined;
  const admit = (state: RecordReader, keys: Keys): void => {
    const accepted = acceptedSecrets(state, trigger, clock.now());
    signedWith ??= accepted.find((secret) => {
      const expected = new Webhook(keys.webhookSecret(secret)).sign(id, new Date(Number(timestamp) * 1000), content);
      return signatures.split(' ').some((signature) => isSameSecret(signature, expected));
    });
    if (signedWith === undefined || !accepted.includes(signedWith)) throw badSignature();
  };
  const entry = await deployment.enter(params.workspace?.normalize('NFC') ?? '', admit);
  if (!entry) throw badSignature();

  const session = systemSession(entry.workspace, '@webhook');
  const callerIn = (state: RecordReader): Caller => {
    admit(state, entry.workspace.keys);
    return session.caller;
  };
  return { ...session, callerIn };
}

export const deliveryEndpoint: Endpoint = {
  openSession: openSignedSession,
  ...command(routes.deliverWebhook, {
    permission: 'member',
    prepare: ({ keys }, { content, 'webhook-id': id }) => ({
      id,
      hash: keys.digest('delivery', id),
      input: inputOf(content),
    }),
    decide: (context, { trigger }, delivery) => deliver(context, trigger, delivery),
    answer: (_context, _input, run) => ({ run }),
  }),
};
