import { Webhook } from 'standardwebhooks';

/** The input of `deliverWebhook`, signed as a sender would. */
export function delivery(
  { id: trigger, secret }: { id: string; secret?: string },
  id: string,
  body: string | Uint8Array,
  now: number,
) {
  const content = Buffer.from(body);
  return {
    trigger,
    content,
    'webhook-id': id,
    'webhook-timestamp': String(Math.floor(now / 1000)),
    'webhook-signature': new Webhook(secret!).sign(id, new Date(now), content),
  };
}
