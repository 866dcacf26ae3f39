import { type ReactNode, useState } from 'react';
import type { Trigger } from '#libs/api/routes/scheduling/triggers';
import { SCHEMES, takesOurSecret } from '#libs/configuration/webhook-schemes';
import type { Scheme } from '#libs/domain/scheduling/trigger-events';
import { BASE_PATH } from '../../base/api/base.js';
import { Secret } from '../../base/ui/copy-button.js';
import { Dialog, FormDialog } from '../../base/ui/dialog.js';
import { Select, TextField } from '../../base/ui/fields.js';

export const SENDERS: Record<Scheme, string> = {
  standard: 'Standard Webhooks',
  github: 'GitHub',
  stripe: 'Stripe',
  slack: 'Slack',
  shopify: 'Shopify',
  zendesk: 'Zendesk',
};

export function addressOf({ path, url }: Trigger): string {
  return url ?? `${location.origin}${BASE_PATH}${path}`;
}

function SecretField({ scheme, later }: { scheme: Scheme; later?: boolean }): ReactNode {
  const sender = SENDERS[scheme];
  const hint = takesOurSecret(scheme)
    ? 'Leave it empty, and Revline makes one.'
    : `${sender} shows it.${later ? ` If ${sender} asks for the address first, leave it empty and set it afterwards.` : ''}`;
  return (
    <TextField
      name="secret"
      label="The sender's secret"
      type="password"
      autoComplete="new-password"
      required={!later && !takesOurSecret(scheme)}
      hint={`${hint} It is stored encrypted, and never shown again.`}
    />
  );
}

export function NewWebhookFields(): ReactNode {
  const [scheme, setScheme] = useState<Scheme>('standard');
  return (
    <>
      <p>You get an address. The body of each signed delivery is a run's input.</p>
      <Select name="scheme" label="Sender" value={scheme} onChange={({ target }) => setScheme(target.value as Scheme)}>
        {SCHEMES.map((each) => (
          <option key={each} value={each}>
            {SENDERS[each]}
          </option>
        ))}
      </Select>
      <SecretField scheme={scheme} later />
    </>
  );
}

interface RotationProps {
  trigger: Trigger;
  onDone: (trigger: Trigger) => void;
  onClose: () => void;
}

export function Rotation({
  trigger: { agent, id, scheme = 'standard', needsSecret },
  ...dialog
}: RotationProps): ReactNode {
  return (
    <FormDialog
      title={needsSecret ? "Set the webhook's secret" : "Rotate the webhook's secret?"}
      submit={needsSecret ? 'Set' : 'Rotate'}
      change={(client, entries) =>
        client.rotateSecret({
          agent,
          trigger: id,
          secret: entries.text('secret'),
          graceSeconds: entries.number('graceSeconds'),
        })
      }
      {...dialog}
    >
      <SecretField scheme={scheme} />
      {!needsSecret && (
        <TextField
          name="graceSeconds"
          label="Seconds for which the old one still works"
          type="number"
          defaultValue={0}
        />
      )}
    </FormDialog>
  );
}

/** What the sender must be told. */
export function SenderSettings({ trigger, onClose }: { trigger: Trigger; onClose: () => void }): ReactNode {
  const { secret, needsSecret } = trigger;
  return (
    <Dialog title={secret ? "The webhook's secret" : "The webhook's address"} onClose={onClose}>
      <div className="stack">
        <p>
          {secret ? 'Give both to the sender. The secret is shown only now.' : 'Give it to the sender.'}
          {needsSecret && ' Then set the secret that the sender shows.'}
        </p>
        {secret && <Secret label="Secret" value={secret} />}
        <Secret label="Address" value={addressOf(trigger)} />
      </div>
    </Dialog>
  );
}
