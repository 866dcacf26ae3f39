import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Member } from '#libs/api/routes/access';
import type { Role } from '#libs/domain/access/roles';
import { nameAndAddress } from '#libs/wording/people';
import { sentence } from '#libs/wording/words';
import { usePages } from '../../base/api/queries.js';
import { SINGLE_SIGN_ON, useMay } from '../../base/api/session.js';
import { Removal } from '../../base/ui/confirmation.js';
import { Secret } from '../../base/ui/copy-button.js';
import { Dialog, FormDialog, Opener } from '../../base/ui/dialog.js';
import { Select, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Notice } from '../../base/ui/notice.js';
import { Page } from '../../base/ui/section.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { ErasePerson } from './erase-person.js';
import { Binding, RemovedPeople } from './people.js';
import { Policy } from './policy.js';
import { ExpiryField, expiryIn, Tokens } from './tokens.js';

const ROLES: Record<Role, string> = {
  editor: 'drafts, tests and proposes',
  operator: 'also changes production',
  auditor: 'reads and exports everything',
  evaluator: 'reads runs and posts verdicts',
  worker: 'claims runs and reports on them',
  admin: 'does all of it, and manages members',
};

function accessIn(entries: Entries): { role: Role; agents: string[] | undefined } {
  return {
    role: entries.text('role') as Role,
    agents: entries
      .text('agents')
      ?.split(/[\s,]+/)
      .filter(Boolean),
  };
}

export function Members(): ReactNode {
  const members = usePages('listMembers', {});
  const administers = useMay('administer');
  const [added, setAdded] = useState<{ name: string; token: string }>();
  const add = administers && (
    <Opener
      tone="primary"
      label={
        <>
          <Plus /> Add a member
        </>
      }
    >
      {(close) => (
        <FormDialog
          title="Add a member"
          submit="Add"
          change={(client, entries) =>
            client.addMember({ name: entries.text('name') ?? '', ...accessIn(entries), expiresAt: expiryIn(entries) })
          }
          onDone={setAdded}
          onClose={close}
        >
          <TextField name="name" label="Name" placeholder="ops-1" required />
          <AccessFields />
          <ExpiryField />
        </FormDialog>
      )}
    </Opener>
  );
  return (
    <Page title="Members" actions={add}>
      <LoadedTable
        label="Members"
        reading={members}
        keyOf={({ name }) => name}
        columns={{
          Member: ({ name }) => <b>{name}</b>,
          Person:
            SINGLE_SIGN_ON !== undefined && (({ person }) => (person ? nameAndAddress(person) || 'Bound' : 'None')),
          Role: ({ role }) => sentence(role),
          Agents: ({ agents }) => agents?.join(', ') ?? 'All',
          Added: ({ createdAt }) => <Time at={createdAt} />,
          Actions: (member) => <Actions member={member} administers={administers} />,
        }}
      />
      <RemovedPeople />
      <Policy />
      <ErasePerson />
      {added && (
        <Dialog title={`The token of ${added.name}`} onClose={() => setAdded(undefined)}>
          <div className="stack">
            <p>It is shown only now.</p>
            <Secret label="Token" value={added.token} />
          </div>
        </Dialog>
      )}
    </Page>
  );
}

function Actions({ member, administers }: { member: Member; administers: boolean }): ReactNode {
  const { name } = member;
  return (
    <div className="row end">
      <Opener label="Tokens" name={`Tokens of ${name}`} tone="quiet">
        {(close) => <Tokens member={name} onClose={close} />}
      </Opener>
      {administers && (
        <>
          {SINGLE_SIGN_ON && <Binding member={name} roles={Object.keys(ROLES)} />}
          <Opener label="Change" name={`Change ${name}`} tone="quiet">
            {(close) => <ChangeDialog member={member} onClose={close} />}
          </Opener>
          <Removal what={name} change={(client) => client.removeMember({ member: name })}>
            All their tokens and sessions end at once. What they did stays in the log.
          </Removal>
        </>
      )}
    </div>
  );
}

function ChangeDialog({ member, onClose }: { member: Member; onClose: () => void }): ReactNode {
  const [read] = useState(member);
  function change(client: Client, entries: Entries): Promise<Member> {
    const access = accessIn(entries);
    const { role, agents } = entries.changed({ ...access, agents: access.agents ?? null });
    return client.changeMember({
      member: read.name,
      ...(role !== undefined && { role, ifRole: read.role }),
      ...(agents !== undefined && { agents, ifAgents: read.agents }),
    });
  }
  return (
    <FormDialog title={`Change ${read.name}`} submit="Save" change={change} onClose={onClose}>
      {JSON.stringify(member) !== JSON.stringify(read) && (
        <Notice tone="warning">
          Since you opened this, {read.name} became {member.role}, for {member.agents?.join(', ') ?? 'all agents'}. To
          change that again, open this anew.
        </Notice>
      )}
      <AccessFields member={read} />
    </FormDialog>
  );
}

function AccessFields({ member }: { member?: Member }): ReactNode {
  return (
    <>
      <Select name="role" label="Role" defaultValue={member?.role}>
        {Object.entries(ROLES).map(([role, does]) => (
          <option key={role} value={role}>
            {sentence(role)}: {does}
          </option>
        ))}
      </Select>
      <TextField
        name="agents"
        label="Only these agents"
        placeholder="All agents"
        hint="Names, with commas between them."
        defaultValue={member?.agents?.join(', ')}
      />
    </>
  );
}
