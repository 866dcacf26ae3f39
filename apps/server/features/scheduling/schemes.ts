import { createHmac } from 'node:crypto';
import { isJsonObject } from '#libs/configuration/json';
import type { Scheme } from '#libs/domain/scheduling/trigger-events';
import { isSameSecret } from '#libs/keys/keys';
import { fieldsOf, inputOf } from './delivery-body.js';

/** A header's value, or "" where it is missing. */
export type Header = (name: string) => string;

/** What a delivery's headers claim. */
export interface Signed {
  /** HMAC-SHA-256 digests. A sender that is changing its secret may send one for each. */
  signatures: string[];
  /** What is signed before the body. */
  prefix?: string;
  /** Milliseconds since 1970. */
  time?: number;
}

/** What a delivery with a good signature asks for. Without `run`, it only tests the address. */
export interface Message {
  run?: { id: string | undefined; input: unknown };
  /** The body of a 200, where the sender wants that in place of a 202 with the run. */
  acknowledgement?: object | '';
}

interface Sender {
  encoding: 'hex' | 'base64';
  /** The secret's own text, by default. */
  key?(secret: string): Buffer;
  /** No signature covers the id, so whoever has captured a delivery can give it another. */
  unsignedId?: true;
  signed(header: Header): Signed;
  read(body: Buffer, header: Header): Message;
}

const ONLY_A_TEST: Message = { acknowledgement: {} };

export const SENDERS: Record<Scheme, Sender> = {
  standard: {
    encoding: 'base64',
    key: (secret) => Buffer.from(secret.replace(/^whsec_/, ''), 'base64'),
    signed(header) {
      const seconds = Math.floor(Number(standard(header, 'timestamp')));
      return {
        signatures: after('v1,', standard(header, 'signature').split(' ')),
        prefix: `${standard(header, 'id')}.${seconds}.`,
        time: seconds * 1000,
      };
    },
    read: (body, header) => ({ run: { id: standard(header, 'id'), input: inputOf(body) } }),
  },

  github: {
    encoding: 'hex',
    unsignedId: true,
    signed: (header) => ({ signatures: after('sha256=', [header('x-hub-signature-256')]) }),
    read(body, header) {
      const input = inputOf(payloadOf(body) ?? body);
      // The event's header is not signed, so a ping under another name is known by its body.
      if (header('x-github-event') === 'ping' || textAt(input, 'zen')) return ONLY_A_TEST;
      return { run: { id: header('x-github-delivery') || undefined, input } };
    },
  },

  stripe: {
    encoding: 'hex',
    signed(header) {
      const parts = header('stripe-signature').split(/, */);
      const [seconds] = after('t=', parts);
      return { signatures: after('v1=', parts), prefix: `${seconds}.`, time: Number(seconds) * 1000 };
    },
    read(body) {
      const input = inputOf(body);
      if (textAt(input, 'type') === 'v2.core.event_destination.ping') return ONLY_A_TEST;
      return { run: { id: textAt(input, 'id'), input } };
    },
  },

  slack: {
    encoding: 'hex',
    signed(header) {
      const seconds = header('x-slack-request-timestamp');
      const signatures = after('v0=', [header('x-slack-signature')]);
      return { signatures, prefix: `v0:${seconds}:`, time: Number(seconds) * 1000 };
    },
    read(body) {
      const payload = payloadOf(body);
      const form = payload ? inputOf(payload) : fieldsOf(body);
      // A slash command or a click. Slack shows its user an error for any other status, and any body as a message.
      if (form) return { run: { id: textAt(form, 'trigger_id'), input: form }, acknowledgement: '' };
      const input = inputOf(body);
      if (textAt(input, 'type') === 'url_verification')
        return { acknowledgement: { challenge: textAt(input, 'challenge') } };
      return { run: { id: textAt(input, 'event_id'), input } };
    },
  },

  shopify: {
    encoding: 'base64',
    unsignedId: true,
    signed: (header) => ({ signatures: [header('x-shopify-hmac-sha256')] }),
    read: (body, header) => ({ run: { id: header('x-shopify-webhook-id') || undefined, input: inputOf(body) } }),
  },

  zendesk: {
    encoding: 'base64',
    unsignedId: true,
    signed(header) {
      const time = header('x-zendesk-webhook-signature-timestamp');
      return { signatures: [header('x-zendesk-webhook-signature')], prefix: time, time: Date.parse(time) };
    },
    read: (body, header) => ({
      run: { id: header('x-zendesk-webhook-invocation-id') || undefined, input: inputOf(body) },
    }),
  },
};

export function isSignedWith(secret: string, sender: Sender, signed: Signed, body: Buffer): boolean {
  const hmac = createHmac('sha256', sender.key?.(secret) ?? secret);
  const expected = hmac
    .update(signed.prefix ?? '')
    .update(body)
    .digest(sender.encoding);
  return signed.signatures.some((signature) => isSameSecret(signature, expected));
}

/** Slack tests the certificate of a slash command's address so, and need not sign that. Another sender's form is a delivery. */
export function isCertificateCheck(body: Buffer, header: Header): boolean {
  if (body.length >= 256 || fieldsOf(body)?.ssl_check !== '1') return false;
  return !Object.values(SENDERS).some(
    (sender) => sender !== SENDERS.slack && sender.signed(header).signatures.some(Boolean),
  );
}

function standard(header: Header, name: string): string {
  return header(`webhook-${name}`) || header(`svix-${name}`);
}

function after(label: string, parts: string[]): string[] {
  return parts.filter((part) => part.startsWith(label)).map((part) => part.slice(label.length));
}

function textAt(input: unknown, field: string): string | undefined {
  const value = isJsonObject(input) ? input[field] : undefined;
  return typeof value === 'string' && value !== '' ? value : undefined;
}

/** GitHub by default, and Slack for a click, send their JSON as this field of a form. */
function payloadOf(body: Buffer): Buffer | undefined {
  const payload = fieldsOf(body)?.payload;
  return payload === undefined ? undefined : Buffer.from(payload);
}
