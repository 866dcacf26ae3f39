import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useNaming } from '../../base/api/people.js';
import { useAll } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { ModeBadge } from '../../base/ui/badges.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Empty } from '../../base/ui/empty.js';
import { TextField } from '../../base/ui/fields.js';
import { Section } from '../../base/ui/section.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';

export function StagingCopies({ agent }: { agent: string }): ReactNode {
  const named = useNaming();
  const [, navigate] = useLocation();
  const add = useMay('edit') && (
    <Opener label="Make a copy">
      {(close) => (
        <FormDialog
          title="Make a staging copy"
          submit="Make the copy"
          change={(client, entries) => client.createStagingCopy({ agent, name: entries.text('name') ?? '' })}
          onDone={({ name }) => navigate(agentAddress(name))}
          onClose={close}
        >
          <p>It starts in dry run, with the active configuration. Its reads still reach the real systems.</p>
          <TextField name="name" label="Name" defaultValue={`${agent}-staging`} />
        </FormDialog>
      )}
    </Opener>
  );
  return (
    <Section title="Staging copies" about="Linked agents to try changes on, and deploy from." actions={add}>
      <LoadedTable
        label="Staging copies"
        reading={useAll('listStagingCopies', { agent })}
        keyOf={({ name }) => name}
        empty={<Empty icon={Layers} title="No staging copies" />}
        columns={{
          Copy: ({ name }) => (
            <Link href={agentAddress(name)} className="row-link">
              {name}
            </Link>
          ),
          Mode: ({ mode }) => <ModeBadge mode={mode} />,
          'Made by': ({ createdBy }) => named(createdBy),
          Made: ({ createdAt }) => <Time at={createdAt} />,
        }}
      />
    </Section>
  );
}
