import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Approval } from '#libs/api/routes/tools/calls';
import { sentence } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { useMay } from '../../base/api/session.js';
import { runAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Action } from '../../base/ui/button.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { TextField } from '../../base/ui/fields.js';
import { Time } from '../../base/ui/time.js';
import { asText, Withheld } from '../../base/ui/value.js';
import { shortId } from '../../base/ui/words.js';

const IF_APPROVED = {
  real: 'Approving makes exactly this call, for real, once.',
  simulated: 'This run is now in dry run, so approving only simulates the call.',
  refused: 'Even if approved, this call is refused: its tool is gone, or lacks an acknowledgment or a credential.',
};

/** The arguments are never cut short, since an approval is for exactly these. */
export function ApprovalCard({ approval }: { approval: Approval }): ReactNode {
  const named = useNaming();
  const { id, run, agent, revision, tool, status, handling, requestedAt, decidedBy, reason } = approval;
  const decides = useMay('operate');
  return (
    <article className={`card padded stack approval ${status}`} aria-label={`Approval of ${tool}`}>
      <div>
        <p className="row">
          <b className="mono">{tool}</b> <Status of={status} />
        </p>
        <p className="hint">
          {agent}, revision {revision}, in <Link href={runAddress(run)}>run {shortId(run)}</Link>,{' '}
          <Time at={requestedAt} />
          {decidedBy && `. ${sentence(status)} by ${named(decidedBy)}${reason ? `: ${reason}` : ''}`}
        </p>
      </div>
      {approval.arguments ? (
        <pre className="value sunken">{asText(approval.arguments)}</pre>
      ) : (
        <Withheld>Its arguments were erased.</Withheld>
      )}
      {decides && handling && (
        <div className="row end">
          <p className="hint grow wraps">{IF_APPROVED[handling]}</p>
          <div className="row">
            <Opener label="Deny">
              {(close) => (
                <FormDialog
                  title={`Deny ${tool}?`}
                  submit="Deny"
                  tone="danger"
                  change={(client, entries) => client.denyCall({ approval: id, reason: entries.text('reason') })}
                  onClose={close}
                >
                  <TextField name="reason" label="Reason" hint="The run is told it, and goes on." />
                </FormDialog>
              )}
            </Opener>
            <Action
              // If what it does changes, it is a new button in the old one's place, and so holds back a click.
              key={handling}
              tone="primary"
              change={(client) => client.approveCall({ approval: id })}
              done={`${tool} is approved`}
            >
              Approve
            </Action>
          </div>
        </div>
      )}
    </article>
  );
}
