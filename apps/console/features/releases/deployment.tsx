import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { problemOf } from '../../base/api/problems.js';
import { useRead } from '../../base/api/queries.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { Dialog, DialogForm } from '../../base/ui/dialog.js';
import { Changes } from '../../base/ui/difference.js';
import { Checkbox, TextField } from '../../base/ui/fields.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { Acknowledgment, announceRelease, GuardChoice, ReviewNotice } from './conditions.js';

interface DeploymentProps {
  copy: Agent;
  production: string;
  onClose: () => void;
}

export function Deployment({ copy, production, onClose }: DeploymentProps): ReactNode {
  const [, navigate] = useLocation();
  // What was read is what is sent: the server refuses the hash if the copy has moved on.
  const [revision] = useState(copy.activeRevision);
  const source = useRead('getRevision', { agent: copy.name, revision }).data;
  const {
    mode,
    unacknowledged: tools = [],
    orphanedQueue: orphaned,
  } = useRead('previewDeploy', { agent: copy.name }).data ?? {};
  const difference = useRead('diffRevision', { agent: copy.name, revision, baseAgent: production });
  /** Production's active revision, once the server has said that it moved since the copy was made. */
  const [movedTo, setMovedTo] = useState<number>();
  return (
    <Dialog title={`Deploy to ${production}`} onClose={onClose} size="wide">
      <Loaded reading={difference}>
        {({ base: number, ...changes }) => (
          <DialogForm
            submit="Deploy"
            blocked={!source}
            change={async (client, entries) => {
              if (tools.length > 0) await client.acknowledgeTools({ agent: production, tools });
              return client
                .deployStagingCopy({
                  agent: copy.name,
                  replaces: movedTo,
                  guard: entries.checked('guard'),
                  hash: source?.hash,
                  name: entries.text('name'),
                  description: entries.text('description'),
                })
                .catch((error: unknown) => {
                  setMovedTo(problemOf(error)?.activeRevision);
                  throw error;
                });
            }}
            onDone={(deployed) => {
              announceRelease(`Revision ${deployed.number} of ${production} is active`, deployed);
              navigate(agentAddress(production));
            }}
            onClose={onClose}
          >
            <p>
              This copy's revision {revision} replaces revision {number} of <b>{production}</b>, which stays{' '}
              <b>{mode === 'live' ? 'live' : mode && 'in dry run'}</b> and keeps its own schedules and settings.
            </p>
            {source && <ReviewNotice revision={source} />}
            {orphaned && <Notice tone="warning">The trigger on {orphaned} will be switched off.</Notice>}
            <Changes of={changes} />
            <TextField name="name" label="Name" placeholder="Written from the diff by default" />
            <TextField name="description" label="Description" />
            <GuardChoice of="deployment" back={`revision ${number}`} />
            {movedTo && <Checkbox key={movedTo} required label={`Replace revision ${movedTo} all the same`} />}
            <Acknowledgment tools={tools} />
          </DialogForm>
        )}
      </Loaded>
    </Dialog>
  );
}
