import { type ReactNode, useState } from 'react';
import type { Proposal } from '#libs/api/routes/proposals';
import { FormDialog } from '../../base/ui/dialog.js';
import { Capabilities } from '../../base/ui/difference.js';
import { TextField } from '../../base/ui/fields.js';
import { Notice } from '../../base/ui/notice.js';
import { Acknowledgment, announceRelease, GuardChoice, useArrival } from '../releases/conditions.js';

export function Application({ proposal, onClose }: { proposal: Proposal; onClose: () => void }): ReactNode {
  // The round that was read is the one that is applied.
  const [{ id, agent, round, base, config, capabilityChanges }] = useState(proposal);
  const { live, tools, orphaned } = useArrival(agent, config);
  return (
    <FormDialog
      title="Apply this proposal?"
      submit="Apply"
      change={async (client, entries) => {
        if (tools.length > 0) await client.acknowledgeTools({ agent, tools });
        const guard = entries.checked('guard') || undefined;
        const applied = await client.applyProposal({ proposal: id, round, name: entries.text('name'), guard });
        announceRelease(
          applied.open ? 'It is staged, and waits for review' : `Revision ${applied.revision} is active`,
          applied,
        );
      }}
      onClose={onClose}
    >
      <p>
        It replaces revision {base} at once, in an agent that is <b>{live ? 'live' : 'in dry run'}</b>.
      </p>
      <Capabilities changes={capabilityChanges} />
      {orphaned && <Notice tone="warning">The trigger on {orphaned} will be switched off.</Notice>}
      <TextField name="name" label="Name" placeholder="Written from the diff by default" />
      <GuardChoice of="activation" back={`revision ${base}`} />
      <Acknowledgment tools={tools} />
    </FormDialog>
  );
}
