import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { useAll } from '../api/queries.js';
import { useMay } from '../api/session.js';
import { agentAddress } from '../shell/addresses.js';
import { ModeBadge } from '../ui/badges.js';
import { FormDialog, Opener } from '../ui/dialog.js';
import { Empty } from '../ui/empty.js';
import { TextField } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { Section } from '../ui/section.js';
import { Table } from '../ui/table.js';
import { Time } from '../ui/time.js';

export function StagingCopies({ agent }: { agent: string }): ReactNode {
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
      <Loaded reading={useAll('listStagingCopies', { agent })}>
        {(copies) => (
          <Table
            label="Staging copies"
            rows={copies}
            keyOf={({ name }) => name}
            empty={<Empty icon={Layers} title="No staging copies" />}
            columns={{
              Copy: ({ name }) => (
                <Link href={agentAddress(name)} className="row-link">
                  {name}
                </Link>
              ),
              Mode: ({ mode }) => <ModeBadge mode={mode} />,
              'Made by': ({ createdBy }) => createdBy,
              Made: ({ createdAt }) => <Time at={createdAt} />,
            }}
          />
        )}
      </Loaded>
    </Section>
  );
}
