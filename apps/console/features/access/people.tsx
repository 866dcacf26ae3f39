import type { ReactNode } from 'react';
import type { Role } from '#libs/domain/access/roles';
import { nameAndAddress } from '#libs/wording/people';
import { sentence } from '#libs/wording/words';
import { usePeople } from '../../base/api/people.js';
import { useMay } from '../../base/api/session.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { Select, TextField } from '../../base/ui/fields.js';
import { Section } from '../../base/ui/section.js';
import { Table } from '../../base/ui/table.js';

export function Binding({ member, roles }: { member: string; roles: string[] }): ReactNode {
  const fallbackRole = usePeople().find((each) => each.member === member)?.fallbackRole;
  return (
    <Opener label="Bind" name={`Bind ${member}`} tone="quiet">
      {(close) => (
        <FormDialog
          title={`Bind ${member} to a person`}
          submit="Bind"
          change={(client, entries) =>
            client.bindMember({
              member,
              subject: entries.text('subject') ?? '',
              fallbackRole: entries.text('fallbackRole') as Role | undefined,
            })
          }
          onClose={close}
        >
          <TextField name="subject" label="Subject" hint="Their id at the identity provider: the claim sub." required />
          <Select name="fallbackRole" label="When none of their groups has a role" defaultValue={fallbackRole ?? ''}>
            <option value="">Keep them out</option>
            {roles.map((role) => (
              <option key={role} value={role}>
                Let them in as {role}
              </option>
            ))}
          </Select>
        </FormDialog>
      )}
    </Opener>
  );
}

export function RemovedPeople(): ReactNode {
  const removed = usePeople().filter(({ status }) => status !== 'member');
  const administers = useMay('administer');
  if (removed.length === 0) return null;
  return (
    <Section title="Removed people">
      <Table
        label="Removed people"
        rows={removed}
        keyOf={({ member }) => member}
        columns={{
          Member: ({ member }) => <b>{member}</b>,
          Person: ({ person }) => nameAndAddress(person),
          Status: ({ status }) => sentence(status),
          Actions: ({ member, status }) =>
            administers &&
            status === 'removed' && (
              <div className="row end">
                <Confirmation
                  verb="Readmit"
                  what={member}
                  name={`Readmit ${member}`}
                  tone="quiet"
                  change={(client) => client.readmitPerson({ member })}
                >
                  They can sign in again, as a new member with the scope that they had.
                </Confirmation>
              </div>
            ),
        }}
      />
    </Section>
  );
}
