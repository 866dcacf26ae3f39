import { type ReactNode, useState } from 'react';
import { useAll } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { Secret } from '../../base/ui/copy-button.js';
import { Dialog } from '../../base/ui/dialog.js';
import { Checkbox, TextField } from '../../base/ui/fields.js';
import { type Entries, Form } from '../../base/ui/form.js';
import { Loaded } from '../../base/ui/loaded.js';
import { localTime } from '../../base/ui/time.js';

export function ExpiryField(): ReactNode {
  const { timeZone } = new Intl.DateTimeFormat().resolvedOptions();
  return (
    <TextField
      name="expiresAt"
      label="The token expires"
      type="datetime-local"
      max="9999-12-31T23:59"
      hint={`In ${timeZone} time. Left empty, it never does.`}
    />
  );
}

export function expiryIn(entries: Entries): string | undefined {
  const local = entries.text('expiresAt');
  return local && new Date(local).toISOString();
}

export function Tokens({ member, onClose }: { member: string; onClose: () => void }): ReactNode {
  const administers = useMay('administer');
  const [issued, setIssued] = useState<string>();
  return (
    <Dialog title={`Tokens of ${member}`} readFirst onClose={onClose}>
      <div className="stack">
        <Loaded reading={useAll('listTokens', { member })}>
          {(tokens) => (
            <ul className="card list">
              {tokens.map(({ id, createdAt, expiresAt, revokedAt, agents, content }) => (
                <li key={id} className="row">
                  <div className="grow">
                    <code>{id}</code>
                    <p className="hint">
                      Issued {localTime(createdAt)}
                      {expiresAt && `, until ${localTime(expiresAt)}`}
                      {agents && `, for ${agents.join(', ')}`}
                      {!content && ', for the log without content'}
                    </p>
                  </div>
                  {revokedAt && <Badge>Revoked</Badge>}
                  {!revokedAt && administers && (
                    <Confirmation
                      verb="Revoke"
                      what="this token"
                      change={(client) => client.revokeToken({ member, id })}
                    >
                      Whatever uses <code>{id}</code> is refused from now on.
                    </Confirmation>
                  )}
                </li>
              ))}
            </ul>
          )}
        </Loaded>
        {issued && <p>The new token is shown only now.</p>}
        {issued && <Secret label="New token" value={issued} />}
        {administers && (
          <Form
            submit="Issue another token"
            tone="plain"
            change={(client, entries) =>
              client.issueToken({ member, content: !entries.checked('noContent'), expiresAt: expiryIn(entries) })
            }
            onDone={({ token }) => setIssued(token)}
          >
            <ExpiryField />
            <Checkbox
              name="noContent"
              label="Only the log, without content"
              hint="For a SIEM that must hold no customer's text."
            />
          </Form>
        )}
      </div>
    </Dialog>
  );
}
