import { createHash } from 'node:crypto';
import { Inject } from '@nestjs/common';
import { z } from 'zod';
import { Id, ShortText } from '#libs/api/fields';
import { routes } from '#libs/api/routes';
import { deliveryLabels } from '#libs/api/routes/scheduling/triggers';
import type { Clock } from '#libs/clock/clock';
import { faultsOf } from '#libs/configuration/faults';
import { LIMITS } from '#libs/configuration/limits';
import type { Caller } from '#libs/domain/access/caller';
import { isErased } from '#libs/domain/kernel/erased';
import { type HashedLabels, hashLabels, type Labels } from '#libs/domain/kernel/labels';
import { Refusal, refusalOf } from '#libs/domain/kernel/refusal';
import type { RecordReader } from '#libs/domain/kernel/state';
import { acceptedSecrets, schemeOf, triggers } from '#libs/domain/scheduling/trigger-state';
import { deliver, type Delivery } from '#libs/domain/scheduling/triggers';
import { presentLabels } from '#projections/runs/present-labels';
import {
  type CommandDefinition,
  CommandEndpoint,
  type RawRequest,
  type Reception,
} from '../../platform/bus/endpoint.js';
import { systemSession } from '../../platform/bus/session.js';
import { CLOCK } from '../../platform/config/node.js';
import { Handlers } from '../../platform/discovery/handlers.js';
import { invalidAt } from '../../platform/http/json-body.js';
import { workspaceOf } from '../../platform/http/request.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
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

const DeliveryLabels = z.object(deliveryLabels);

/** A sender may add parameters of its own, and fill a template with nothing. */
function labelsIn(query: RawRequest['query']): Labels {
  const { data, error } = DeliveryLabels.safeParse(
    Object.fromEntries(Object.entries(query).filter(([, value]) => value !== '')),
  );
  if (error) throw refusalOf('invalid', faultsOf(error));
  const { tag, ...labels } = data;
  return tag === undefined ? labels : { ...labels, tags: [tag].flat() };
}

const command: CommandDefinition<Delivery, { run: string }, HashedLabels, string> = {
  permission: 'member',
  // The webhook's labels are sealed anew for each run, so that one run can be erased alone.
  async prepare({ rely, content, keys }, { trigger, labels }) {
    const own = presentLabels(rely((state) => state.get(triggers, [trigger])?.labels));
    return hashLabels(keys, { ...(await content.open<Labels>(own)), ...labels });
  },
  decide: (context, delivery, labels) => deliver(context, { ...delivery, labels }),
  answer: (_context, _delivery, run) => ({ run }),
};

@Handlers()
export class WebhookHandler {
  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(CLOCK) private readonly clock: Clock,
  ) {}

  readonly deliverWebhook = new CommandEndpoint(routes.deliverWebhook, command, (request) => this.receive(request));

  private async receive(request: RawRequest): Promise<Reception> {
    const { params, headers, body = Buffer.alloc(0) } = request;
    const { clock } = this;
    const header: Header = (name) => headers[name]?.toString() ?? '';
    if (isCertificateCheck(body, header)) return { acknowledgement: '' };
    const trigger = Id.safeParse(params.trigger).data;
    if (trigger === undefined) throw badSignature();

    const entry = await this.workspaces.enter(workspaceOf(request), async (state, keys, content) => {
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
      labels: labelsIn(request.query),
    };
    const session = systemSession(entry.workspace, '@webhook');
    const callerIn = (state: RecordReader): Caller => {
      const isCurrent = acceptedSecrets(state, trigger, clock.now()).some(({ command }) => command === secret.command);
      if (!isCurrent || (secret.encrypted && isErased(state, secret.encrypted))) throw badSignature();
      return session.caller;
    };
    return { session: { ...session, callerIn }, input: () => delivery, acknowledgement };
  }
}
