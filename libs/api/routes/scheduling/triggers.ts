import { z } from 'zod';
import { LIMITS } from '#libs/configuration/limits';
import { Name } from '#libs/configuration/names';
import { DisableReason, Scheme, TriggerKind } from '#libs/domain/scheduling/trigger-events';
import { asOf, Bytes, named, pageOf, paging, ShortText, Timestamp } from '../../fields.js';
import { route } from '../../route.js';
import { labelChanges, labelQuery, labels, shownLabels } from '../labels.js';
import { fromFreshCopy, maybeFromFreshCopy, wired } from '../wiring.js';

export const Trigger = named('Trigger', {
  ...wired,
  kind: TriggerKind,
  enabled: z.boolean(),
  disabled: z
    .object({
      reason: DisableReason,
      revision: z.int().nullable().describe('The revision that does not consume the queue.'),
      by: z.string(),
      at: Timestamp,
    })
    .nullable(),
  queue: z.string().optional(),
  inDryRun: z.boolean().optional(),
  path: z.string().optional().describe("Where a webhook's deliveries go, from the root."),
  url: z.string().optional().describe('The whole address, where the operator has set `serve.publicUrl`.'),
  scheme: Scheme.optional(),
  ...z.object(shownLabels).partial().shape,
  needsSecret: z.boolean().optional().describe("It refuses deliveries until it is given the sender's secret."),
  secret: z.string().optional().describe('Only one that Revline made, and only in the answer to that command.'),
});
export type Trigger = z.infer<typeof Trigger>;

const intake = {
  queue: Name.optional().describe('For a case trigger. The active revision must consume it.'),
  inDryRun: z.boolean().optional().describe('Take cases in dry run too, which marks real work as done.'),
};
const ownSecret = z
  .string()
  .trim()
  .min(LIMITS.shortestSecret)
  .max(LIMITS.longestSecret)
  .refine((text) => !/[\p{Cc}\uFFFD]/u.test(text), 'A secret is one line of text, in UTF-8')
  .optional()
  .describe("The sender's own, which no answer shows. Without it, Revline makes one for `standard` and `github`.");

/** No signature covers the address, so it takes no variables, which reach the instructions. */
export const deliveryLabels = {
  ...labelQuery,
  tag: z
    .union([ShortText, z.array(ShortText).max(LIMITS.tags)])
    .optional()
    .describe('Once for each tag.'),
};

export const triggerRoutes = {
  createTrigger: route('POST /agents/{agent}/triggers', {
    summary: 'Run whichever revision is active, for each case of a queue or each signed delivery',
    body: {
      kind: TriggerKind,
      ...intake,
      scheme: Scheme.optional().describe("How a webhook's sender signs. `standard` by default."),
      secret: ownSecret,
      ...labels,
    },
    answer: Trigger,
    status: 201,
  }),
  listTriggers: route('GET /agents/{agent}/triggers', {
    summary: "List an agent's triggers",
    query: { ...paging, ...asOf },
    answer: pageOf(Trigger),
  }),
  listAllTriggers: route('GET /triggers', {
    summary: 'List the triggers of all agents',
    query: {
      disabled: DisableReason.optional().describe('Only those that are off for this reason.'),
      ...paging,
      ...asOf,
    },
    answer: pageOf(Trigger),
  }),
  getTrigger: route('GET /agents/{agent}/triggers/{trigger}', {
    summary: 'Read a trigger',
    query: asOf,
    answer: Trigger,
  }),
  changeTrigger: route('PATCH /agents/{agent}/triggers/{trigger}', {
    summary: 'Change a trigger',
    description:
      'A label that is left out stays, and null takes it away. An activation that disables the trigger changes ' +
      'its `ETag`, and a delivery does not.',
    ...fromFreshCopy,
    body: { ...intake, enabled: z.boolean().optional(), ...labelChanges },
    answer: Trigger,
  }),
  enableTrigger: route('POST /agents/{agent}/triggers/{trigger}/enable', {
    summary: 'Switch a trigger on',
    ...maybeFromFreshCopy,
    answer: Trigger,
  }),
  disableTrigger: route('POST /agents/{agent}/triggers/{trigger}/disable', {
    summary: 'Switch a trigger off',
    ...maybeFromFreshCopy,
    answer: Trigger,
  }),
  rotateSecret: route('POST /agents/{agent}/triggers/{trigger}/rotate-secret', {
    summary: 'Give a webhook a new secret',
    description:
      "A secret that Revline makes follows from the deployment's key, and is not stored. A sender's own is stored " +
      'encrypted. Until a webhook has one, and once the event that set it is erased, the trigger has ' +
      '`needsSecret`, and deliveries get 401.\n\n' +
      'Shopify may go on signing with the old secret for an hour, so give it that much `graceSeconds`.',
    body: {
      secret: ownSecret,
      graceSeconds: z
        .int()
        .min(0)
        .max(30 * 86_400)
        .optional()
        .describe('How long the old one is still accepted. 0 by default.'),
    },
    answer: Trigger,
  }),
  removeTrigger: route('DELETE /agents/{agent}/triggers/{trigger}', {
    summary: 'Remove a trigger. It stays in history',
    ...maybeFromFreshCopy,
    answer: z.null(),
  }),
  deliverWebhook: route('POST /hooks/{workspace}/{trigger}', {
    summary: "Deliver a run's input as JSON or text, signed by the webhook's scheme. A repeat gets its first run",
    description:
      '| `scheme` | Signature (HMAC-SHA256) | Over | Delivery id | Its secret |\n' +
      '|---|---|---|---|---|\n' +
      '| `standard` | Standard Webhooks, under `webhook-*` or `svix-*` headers | `id.timestamp.body` | ' +
      "`webhook-id` | Revline's, or the sender's `whsec_…` |\n" +
      "| `github` | `X-Hub-Signature-256` | The body | `X-GitHub-Delivery` | Revline's, or your own |\n" +
      "| `stripe` | `Stripe-Signature` | `t.body` | The body's `id` | The endpoint's `whsec_…` |\n" +
      "| `slack` | `X-Slack-Signature` | `v0:timestamp:body` | The body's `event_id`, or a form's `trigger_id` | " +
      "The app's signing secret |\n" +
      "| `shopify` | `X-Shopify-Hmac-Sha256` | The body | `X-Shopify-Webhook-Id` | The app's client secret, or " +
      "the store's signing secret |\n" +
      '| `zendesk` | `X-Zendesk-Webhook-Signature` | Its timestamp header, then the body | ' +
      "`X-Zendesk-Webhook-Invocation-Id` | The webhook's signing secret |\n\n" +
      '**Input.** JSON arrives as its value, with an integer past 2^53 − 1 as a string of its digits. A form from ' +
      'GitHub or Slack arrives as the JSON in its `payload`, and a slash command as an object of its fields. Any ' +
      'other text arrives as a string, exactly. `Content-Type` plays no part, since it is not signed. Labels in ' +
      "the address, as in `?conversation=…&user=…&tag=…&tag=…&traceId=…`, replace the webhook's own. No signature " +
      'covers the address, so it takes no variables.\n\n' +
      '**Answers.** A delivery gets 202 `{run}` as soon as it is on the log. A slash command or a click in Slack ' +
      "gets an empty 200, since its user would see any body. GitHub's and Stripe's ping, and Slack's `ssl_check` " +
      'and `url_verification`, get 200 and make no run, even while the webhook is off. The last gets its ' +
      'challenge back.\n\n' +
      '**Refusals.** A wrong signature or address gets 401, and so does a signed timestamp that is over five ' +
      'minutes off. A body that is not UTF-8, is a broken JSON object or is past a limit gets 400, 413 or 422. A ' +
      'webhook that is off answers 409 `trigger-disabled`, and the id is not used up.\n\n' +
      '**Repeats.** A delivery without an id is known by its body. GitHub, Shopify and Zendesk do not sign the ' +
      'id, so their delivery is also a repeat if all that it signs has come before.',
    atRoot: true,
    signed: true,
    query: deliveryLabels,
    raw: {
      content: Bytes,
      'webhook-id': ShortText.describe('These three are for the scheme `standard`. Other senders have their own.'),
      'webhook-timestamp': z.string().describe("Seconds since 1970, within five minutes of the server's clock."),
      'webhook-signature': z.string(),
    },
    answer: z.object({ run: z.string() }),
    status: 202,
  }),
};
