import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Proposal } from '#libs/api/routes/proposals';
import { useRead } from '../../base/api/queries.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { Capabilities } from '../../base/ui/difference.js';
import { TextField } from '../../base/ui/fields.js';
import { Failure, Notice } from '../../base/ui/notice.js';
import { announce } from '../../base/ui/toasts.js';
import { Acknowledgment, announceRelease, Overtaken, ReviewNotice } from '../releases/conditions.js';
import { isUnsettled, MannerChoice, startedText, useManner } from '../releases/manner.js';
import { Tried } from '../trials/tried.js';
import { StagedWork } from './staged-work.js';

export function Application({ proposal, onClose }: { proposal: Proposal; onClose: () => void }): ReactNode {
  // The round that was read is the one that is applied.
  const [{ id, agent, round, base, capabilityChanges }] = useState(proposal);
  const draftHash = proposal.draftHash ?? undefined;
  const [readHash, setReadHash] = useState(draftHash);
  const { data: preview, error } = useRead('previewApply', { proposal: id, draftHash });
  const { mode, unacknowledged: tools = [], orphanedQueue: orphaned, reviewRequired, draft } = preview ?? {};
  const staged = useRead('getRevision', !!draft && { agent, revision: draft }).data;
  // A draft that nobody has changed is named by its hash too, so that a save at the last moment is not left out.
  const [unchangedHash, setUnchangedHash] = useState<string>();
  if (staged && !draftHash && !unchangedHash) setUnchangedHash(staged.hash);
  const manner = useManner(agent);
  const [, navigate] = useLocation();
  const saved = readHash !== draftHash;
  if (reviewRequired && !draft)
    return (
      <FormDialog
        title="Apply this proposal?"
        submit="Stage for review"
        change={async (client) => {
          await client.stageProposal({ proposal: id, round });
          announce('It is staged, and waits for review');
        }}
        onClose={onClose}
      >
        <p>
          This workspace requires review, so revision {base} stays active for now. The change is saved as a draft, and
          can be applied once another operator has approved it.
        </p>
        <Capabilities changes={capabilityChanges} />
      </FormDialog>
    );
  return (
    <FormDialog
      title="Apply this proposal?"
      submit={manner.rollsOut ? 'Roll out' : 'Apply'}
      blocked={!preview || isUnsettled(manner) || reviewRequired || !!preview.trialRequired || saved}
      change={async (client, entries) => {
        if (tools.length > 0) await client.acknowledgeTools({ agent, tools });
        const applied = await client.applyProposal({
          proposal: id,
          round,
          draftHash: readHash ?? unchangedHash,
          name: entries.text('name'),
          ...manner.request(entries),
        });
        if (applied.rollout) {
          announce(startedText(applied.rollout));
          return navigate(agentAddress(agent, '/rollout'));
        }
        announceRelease(
          applied.open ? 'It is staged, and waits for review' : `Revision ${applied.revision} is active`,
          applied,
        );
      }}
      onClose={onClose}
    >
      <p>
        It replaces revision {base}{' '}
        {reviewRequired ? 'once it is approved' : manner.rollsOut ? 'after a rollout' : 'at once'}, in an agent that is{' '}
        <b>{mode === 'live' ? 'live' : mode && 'in dry run'}</b>.
      </p>
      {!preview && error && <Failure error={error} />}
      {saved && <Overtaken onRead={() => setReadHash(draftHash)}>Its draft was saved</Overtaken>}
      {reviewRequired && staged && !saved && <ReviewNotice revision={staged} />}
      {preview && <Tried of={preview} />}
      {proposal.revision && <StagedWork agent={agent} revision={proposal.revision} changed={!!draftHash} />}
      {!draftHash && <Capabilities changes={capabilityChanges} />}
      {orphaned && <Notice tone="warning">The trigger on {orphaned} will be switched off.</Notice>}
      <MannerChoice manner={manner} of="activation" back={base} />
      <TextField name="name" label="Name" placeholder="Written from the diff by default" />
      <Acknowledgment tools={tools} />
    </FormDialog>
  );
}
