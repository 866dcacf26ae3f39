import { type ReactNode, useState } from 'react';
import { useAll } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Action } from '../../base/ui/button.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { Secret } from '../../base/ui/copy-button.js';
import { Dialog } from '../../base/ui/dialog.js';
import { Loaded } from '../../base/ui/loaded.js';
import { localTime } from '../../base/ui/time.js';

export function Tokens({ member, onClose }: { member: string; onClose: () => void }): ReactNode {
  const administers = useMay('administer');
  const [issued, setIssued] = useState<string>();
  return (
    <Dialog title={`Tokens of ${member}`} onClose={onClose}>
      <div className="stack">
        <Loaded reading={useAll('listTokens', { member })}>
          {(tokens) => (
            <ul className="card list">
              {tokens.map(({ id, createdAt, expiresAt, revokedAt, agents }) => (
                <li key={id} className="row">
                  <div className="grow">
                    <code>{id}</code>
                    <p className="hint">
                      Issued {localTime(createdAt)}
                      {expiresAt && `, until ${localTime(expiresAt)}`}
                      {agents && `, for ${agents.join(', ')}`}
                    </p>
                  </div>
                  {revokedAt && <Badge>Revoked</Badge>}
                  {!revokedAt && administers && (
                    <Confirmation
                      verb="Revoke"
                      what="this token"
                      change={(client) => client.revokeToken({ member, id })}
                    >
                      Whatever uses it is refused from now on.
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
          <Action change={async (client) => setIssued((await client.issueToken({ member })).token)}>
            Issue another token
          </Action>
        )}
      </div>
    </Dialog>
  );
}
