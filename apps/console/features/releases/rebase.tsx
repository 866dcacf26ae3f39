import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import type { Conflict } from '#libs/configuration/merge';
import { problemOf } from '../../base/api/problems.js';
import { useMay } from '../../base/api/session.js';
import { Action } from '../../base/ui/button.js';
import { Conflicts, useChoices } from '../../base/ui/conflicts.js';
import { Notice } from '../../base/ui/notice.js';
import { announce } from '../../base/ui/toasts.js';

interface OutdatedProps {
  draft: Pick<Revision, 'agent' | 'number' | 'hash'>;
  active: number;
}

/** Says that a draft is outdated, and offers to merge it with the active revision. */
export function Outdated(props: OutdatedProps): ReactNode {
  // Conflicts, and the choices in them, are of exactly these two texts.
  return <Rebase key={`${props.draft.hash} ${props.active}`} {...props} />;
}

function Rebase({ draft: { agent, number, hash }, active }: OutdatedProps): ReactNode {
  const [conflicts, setConflicts] = useState<Conflict[]>([]);
  const choices = useChoices(conflicts);
  async function rebase(client: Client): Promise<void> {
    try {
      const saved = await client.rebaseDraft({ agent, revision: number, hash, ifActive: active, keep: choices.keep });
      announce(`Version ${saved.version} has both changes`);
    } catch (error) {
      const found = problemOf(error)?.conflicts;
      if (!found) throw error;
      setConflicts(found);
    }
  }
  const action = useMay('edit') && (
    <Action change={rebase} disabled={!choices.complete}>
      Bring it up to date
    </Action>
  );
  return (
    <div className="stack">
      <Notice tone="warning" actions={action}>
        <b>This draft is outdated:</b> it lacks the change that made revision {active} active.{' '}
        {conflicts.length > 0
          ? 'Both changed what follows. Choose what to keep of each, and the rest is merged.'
          : 'Bringing it up to date saves a version with both changes.'}
      </Notice>
      <Conflicts conflicts={conflicts} choices={choices} mine="This draft" theirs={`Revision ${active}`} />
    </div>
  );
}
