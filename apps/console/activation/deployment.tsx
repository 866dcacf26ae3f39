import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { capabilityChanges } from '#libs/configuration/capabilities';
import { diffConfigurations } from '#libs/configuration/diff';
import { problemOf } from '../api/problems.js';
import { useRead } from '../api/queries.js';
import { useSourceHidden } from '../api/session.js';
import { agentAddress } from '../shell/addresses.js';
import { Dialog, DialogForm } from '../ui/dialog.js';
import { Changes } from '../ui/difference.js';
import { Checkbox, TextField } from '../ui/fields.js';
import { Loaded } from '../ui/loaded.js';
import { announce } from '../ui/toasts.js';
import { SOURCE_HIDDEN, Withheld } from '../ui/value.js';

interface DeploymentProps {
  copy: Agent;
  production: string;
  onClose: () => void;
}

export function Deployment({ copy, production, onClose }: DeploymentProps): ReactNode {
  const [, navigate] = useLocation();
  const hidden = useSourceHidden();
  const next = useRead('getActiveRevision', { agent: copy.name }).data?.config;
  const current = useRead('getActiveRevision', { agent: production });
  /** Production's active revision, once the server has said that it moved since the copy was made. */
  const [movedTo, setMovedTo] = useState<number>();
  return (
    <Dialog title={`Deploy to ${production}`} onClose={onClose} size="wide">
      <Loaded reading={current}>
        {({ number, config }) => (
          <DialogForm
            submit="Deploy"
            change={(client, entries) =>
              client
                .deployStagingCopy({
                  agent: copy.name,
                  replaces: movedTo,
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
              This copy's revision {copy.activeRevision} replaces revision {number} of <b>{production}</b>, which keeps
              its own mode, schedules and settings.
            </p>
            {hidden && <Withheld>{SOURCE_HIDDEN} So there is no diff.</Withheld>}
            {config && next && !hidden && (
              <Changes
                of={{ diff: diffConfigurations(config, next), capabilityChanges: capabilityChanges(config, next) }}
              />
            )}
            <TextField name="name" label="Name" placeholder="Written from the diff by default" />
            <TextField name="description" label="Description" />
            {movedTo && <Checkbox key={movedTo} required label={`Replace revision ${movedTo} all the same`} />}
          </DialogForm>
        )}
      </Loaded>
    </Dialog>
  );
}
