import type { ReactNode } from 'react';
import type { Guard } from '#libs/api/routes/releases/guards';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { useRead } from '../../base/api/queries.js';
import { Action, Button } from '../../base/ui/button.js';
import { Checkbox } from '../../base/ui/fields.js';
import { Notice } from '../../base/ui/notice.js';
import { announce, announceWarning } from '../../base/ui/toasts.js';

/** Nothing, unless the revision waits for an approval. */
export function ReviewNotice({ revision: { agent, number, hash } }: { revision: Revision }): ReactNode {
  const review = useRead('getReview', { agent, revision: number }).data;
  if (!review?.awaited) return null;
  const approve = review.mayApprove && (
    <Action
      change={(client) => client.approveRevision({ agent, revision: number, hash })}
      done={`Revision ${number} is approved`}
    >
      Approve
    </Action>
  );
  return (
    <Notice tone="warning" actions={approve}>
      This workspace requires review: an operator who saved none of its versions must approve revision {number} first.{' '}
      {review.reason}
    </Notice>
  );
}

/** What a dialog is about has changed. Its form waits until the person has read it again. */
export function Overtaken({ onRead, children }: { onRead: () => void; children: ReactNode }): ReactNode {
  return (
    <Notice tone="warning" actions={<Button onClick={onRead}>I have read it</Button>}>
      {children} while this was open. What follows is up to date.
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

export function GuardChoice({ of, back }: { of: string; back: string }): ReactNode {
  const hint = `Roll back to ${back} by itself if failures or issues clearly rise.`;
  return <Checkbox name="guard" label={`Guard this ${of}`} hint={hint} />;
}

/** A guard that cannot act says so at once, or somebody would rely on it. */
export function announceRelease(title: string, { guard }: { guard?: Guard }): void {
  announce(title);
  if (guard?.warnings.length) announceWarning(guard.warnings.map(({ detail }) => detail).join(' '));
}
