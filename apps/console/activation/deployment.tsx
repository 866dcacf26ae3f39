import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { problemOf } from '../api/problems.js';
import { useRead } from '../api/queries.js';
import { agentAddress } from '../shell/addresses.js';
import { Dialog, DialogForm } from '../ui/dialog.js';
import { Changes } from '../ui/difference.js';
import { Checkbox, TextField } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { announce } from '../ui/toasts.js';

interface DeploymentProps {
  copy: Agent;
  production: string;
  onClose: () => void;
}

export function Deployment({ copy, production, onClose }: DeploymentProps): ReactNode {
  const [, navigate] = useLocation();
  // What was read is what is sent: the server refuses the hash if the copy has moved on.
  const [revision] = useState(copy.activeRevision);
  const hash = useRead('getRevision', { agent: copy.name, revision }).data?.hash;
  const difference = useRead('diffRevision', { agent: copy.name, revision, baseAgent: production });
  /** Production's active revision, once the server has said that it moved since the copy was made. */
  const [movedTo, setMovedTo] = useState<number>();
  return (
    <Dialog title={`Deploy to ${production}`} onClose={onClose} size="wide">
      <Loaded reading={difference}>
        {({ base: number, ...changes }) => (
          <DialogForm
            submit="Deploy"
            blocked={!hash}
            change={(client, entries) =>
              client
                .deployStagingCopy({
                  agent: copy.name,
                  replaces: movedTo,
                  hash,
                  name: entries.text('name'),
                  description: entries.text('description'),
                })
                .catch((error: unknown) => {
                  setMovedTo(problemOf(error)?.activeRevision);
                  throw error;
                })
            }
            onDone={(deployed) => {
              announce(`Revision ${deployed.number} of ${production} is active`);
              navigate(agentAddress(production));
            }}
            onClose={onClose}
          >
            <p>
              This copy's revision {revision} replaces revision {number} of <b>{production}</b>, which keeps its own
              mode, schedules and settings.
            </p>
            <Changes of={changes} />
            <TextField name="name" label="Name" placeholder="Written from the diff by default" />
            <TextField name="description" label="Description" />
            {movedTo && <Checkbox key={movedTo} required label={`Replace revision ${movedTo} all the same`} />}
          </DialogForm>
        )}
      </Loaded>
    </Dialog>
  );
}
