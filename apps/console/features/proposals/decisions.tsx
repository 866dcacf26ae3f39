import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Proposal } from '#libs/api/routes/proposals';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { revisionAddress } from '../../base/ui/addresses.js';
import { Action } from '../../base/ui/button.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { CopyButton } from '../../base/ui/copy-button.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { TextField } from '../../base/ui/fields.js';
import { Notice } from '../../base/ui/notice.js';
import { Application } from './application.js';
import { useAuthoringModel } from './authoring-model.js';
import { TryProposal } from './trying.js';

/** How a proposal stands, and what can be done with it now. */
export function Decisions({ proposal }: { proposal: Proposal }): ReactNode {
  const { id, agent, open, round, revision, sourceChanged, actions } = proposal;
  const [, navigate] = useLocation();
  const outcome = proposal.rounds.at(-1)?.outcome;
  const concluded = outcome === 'change' || outcome === 'diagnosis';
  const prompt = useRead('getProposalPrompt', open && concluded && { proposal: id }).data?.prompt;
  if (!open) return <Ending proposal={proposal} />;

  const draft = revision && <Link href={revisionAddress(agent, revision)}>draft {revision}</Link>;
  return (
    <>
      {sourceChanged && (
        <Notice tone="warning">
          The active revision has changed since this round, so it cannot be applied. Ask for changes, and the next round
          starts from what is active now.
        </Notice>
      )}
      {draft && (
        <Notice tone="draft">
          It is staged as {draft}
          {proposal.awaitingReview ? ', which needs an approval before it is applied.' : ', where it can be tested.'}
        </Notice>
      )}
      <div className="row end">
        {actions.discard.allowed && (
          <Confirmation
            verb="Discard"
            what="this proposal"
            name="Discard the proposal"
            tone="quiet"
            change={(client) => client.discardProposal({ proposal: id })}
          >
            The agent stays as it is, and the conversation stays in history.
          </Confirmation>
        )}
        {prompt && <CopyButton text={prompt}>Copy for a coding agent</CopyButton>}
        {actions.retry.allowed && (
          <Opener label="Try again…" tone="primary">
            {(close) => <Retry proposal={proposal} onClose={close} />}
          </Opener>
        )}
        {actions.accept.allowed && (
          <Action tone="primary" change={(client) => client.acceptDiagnosis({ proposal: id })}>
            Accept
          </Action>
        )}
        {actions.stage.allowed && proposal.status !== 'staged' && (
          <Action
            change={async (client) => {
              const staged = await client.stageProposal({ proposal: id, round });
              if (staged.revision) navigate(revisionAddress(agent, staged.revision));
            }}
          >
            Stage as a draft
          </Action>
        )}
        {actions.stage.allowed && (
          <Opener label="Try…" name="Try it on examples">
            {(close) => <TryProposal proposal={proposal} onClose={close} />}
          </Opener>
        )}
        {actions.apply.allowed && (
          <Opener label="Apply…" tone="primary">
            {(close) => <Application proposal={proposal} onClose={close} />}
          </Opener>
        )}
      </div>
    </>
  );
}

function Retry({ proposal, onClose }: { proposal: Proposal; onClose: () => void }): ReactNode {
  const model = useAuthoringModel(proposal);
  return (
    <FormDialog
      title="Repeat this round"
      submit="Try again"
      change={(client, entries) => client.retryProposal({ proposal: proposal.id, model: model.chosenIn(entries) })}
      onClose={onClose}
    >
      {model.field}
    </FormDialog>
  );
}

function Ending({ proposal }: { proposal: Proposal }): ReactNode {
  const named = useNaming();
  const { id, agent, status, revision, previous, restorable, decidedBy, restoredBy } = proposal;
  const restore = proposal.actions.restore.allowed && (
    <Opener label="Restore…">
      {(close) => (
        <FormDialog
          title={`Restore revision ${previous}?`}
          submit="Restore"
          change={(client, entries) => client.restoreProposal({ proposal: id, reason: entries.text('reason') })}
          onClose={close}
        >
          <p>
            This rolls production back from revision {revision} to revision {previous}.
          </p>
          <TextField name="reason" label="Reason" placeholder="Optional. It goes into the post-mortem." />
        </FormDialog>
      )}
    </Opener>
  );
  if (!revision || status === 'accepted' || status === 'discarded')
    return (
      <Notice>
        {named(decidedBy)} {status} this. The agent was not changed.
      </Notice>
    );
  return (
    <Notice tone={restorable ? 'good' : 'neutral'} actions={restore}>
      {named(decidedBy)} applied this as <Link href={revisionAddress(agent, revision)}>revision {revision}</Link>
      {restoredBy
        ? `, and ${named(restoredBy)} restored revision ${previous}.`
        : `, which is ${restorable ? '' : 'no longer '}active.`}
    </Notice>
  );
}
