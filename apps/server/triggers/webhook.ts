import { createHash } from 'node:crypto';
import { Id, ShortText } from '#libs/api/fields';
import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import type { Caller } from '#libs/domain/access/caller';
import { isErased } from '#libs/domain/audit/state';
import { Refusal } from '#libs/domain/refusal';
import type { RecordReader } from '#libs/domain/state';
import { deliver, type Delivery } from '#libs/domain/triggers/decisions';
import { acceptedSecrets, schemeOf, triggers } from '#libs/domain/triggers/state';
import type { CommandDefinition, Endpoint, Reception } from '../bus/endpoint.js';
import { systemSession } from '../bus/session.js';
import type { Deployment } from '../deployment/deployment.js';
import { invalidAt } from '../http/json-body.js';
import { type Request, workspaceOf } from '../http/request.js';
import { type Header, isCertificateCheck, isSignedWith, SENDERS } from './schemes.js';
import { revealSecret } from './secrets.js';

const TOLERANCE_SECONDS = 300;

/** The same for a wrong address as for a wrong secret, so that neither workspaces nor triggers can be probed. */
function badSignature(): Refusal {
  return new Refusal(
    'unauthenticated',
    "The signature is missing or does not match. Check the webhook's path, its scheme and its secret.",
  );
}

function requireRecent(time: number | undefined, now: number): void {
  if (time === undefined || Math.abs(now - time) <= TOLERANCE_SECONDS * 1000) return;
  throw new Refusal(
    'unauthenticated',
    `The timestamp is not within ${TOLERANCE_SECONDS} seconds of the server's clock. Check its unit, and sign the delivery again.`,
  );
}

async function receive(deployment: Deployment, request: Request): Promise<Reception> {
  const { params, headers, body = Buffer.alloc(0) } = request;
  const { clock } = deployment.parts;
  const header: Header = (name) => headers[name]?.toString() ?? '';
  if (isCertificateCheck(body)) return { acknowledgement: '' };
  const trigger = Id.safeParse(params.trigger).data;
  if (trigger === undefined) throw badSignature();

  const entry = await deployment.enter(workspaceOf(request), async (state, keys, content) => {
    const sender = SENDERS[schemeOf(state.get(triggers, [trigger]))];
    const signed = sender.signed(header);
    for (const secret of acceptedSecrets(state, trigger, clock.now())) {
      const text = await revealSecret({ keys, content }, trigger, secret);
      if (text === undefined || !isSignedWith(text, sender, signed, body)) continue;
      requireRecent(signed.time, clock.now(signed.time));
      return { sender, signed, secret };
    }
    throw badSignature();
  });
  if (!entry) throw badSignature();

  const { sender, signed, secret } = entry.admitted;
  const { run, acknowledgement } = sender.read(body, header);
  if (!run) return { acknowledgement };
  const { id = createHash('sha256').update(body).digest('hex'), input } = run;
  if (!ShortText.safeParse(id).success)
    throw invalidAt([], `A delivery's id has 1 to ${LIMITS.itemNameLength} characters`);

  const { digest } = entry.workspace.keys;
  const delivery: Delivery = {
    trigger,
    id,
    hash: digest('delivery', id),
    signed: sender.unsignedId && digest('delivery', Buffer.concat([Buffer.from(signed.prefix ?? ''), body])),
    input,
  };
  const session = systemSession(entry.workspace, '@webhook');
  const callerIn = (state: RecordReader): Caller => {
    const isCurrent = acceptedSecrets(state, trigger, clock.now()).some(({ command }) => command === secret.command);
    if (!isCurrent || (secret.encrypted && isErased(state, secret.encrypted))) throw badSignature();
    return session.caller;
  };
  return { session: { ...session, callerIn }, input: () => delivery, acknowledgement };
}

const command: CommandDefinition<Delivery, { run: string }, undefined, string> = {
  permission: 'member',
  decide: (context, delivery) => deliver(context, delivery),
  answer: (_context, _delivery, run) => ({ run }),
};

export const deliveryEndpoint: Endpoint = { route: routes.deliverWebhook, receive, command };
