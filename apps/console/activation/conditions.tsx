import type { ReactNode } from 'react';
import type { Revision } from '#libs/api/routes/revisions';
import { useMay, useSession } from '../api/session.js';
import { Action } from '../ui/button.js';
import { Checkbox } from '../ui/fields.js';
import { Notice } from '../ui/notice.js';

export function ReviewNotice({ revision: { agent, number, hash, savedBy } }: { revision: Revision }): ReactNode {
  const { me } = useSession();
  const approve = useMay('operate') && !savedBy.includes(me.name) && (
    <Action
      change={(client) => client.approveRevision({ agent, revision: number, hash })}
      done={`Revision ${number} is approved`}
    >
      Approve
    </Action>
  );
  return (
    <Notice tone="warning" actions={approve}>
      This workspace requires review: an operator who saved none of its versions must approve revision {number} first.
    </Notice>
  );
}

export function Acknowledgment({ tools }: { tools: string[] }): ReactNode {
  return (
    tools.length > 0 && (
      <Checkbox
        key={tools.join()}
        required
        label={`I accept that this agent may call ${tools.join(', ')} for real`}
        hint="Destructive tools need this once, and it is recorded in your name."
      />
    )
  );
}
