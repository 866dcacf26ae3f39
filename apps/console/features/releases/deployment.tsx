import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { useRead } from '../../base/api/queries.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { Dialog, DialogForm } from '../../base/ui/dialog.js';
import { Changes, Diff } from '../../base/ui/difference.js';
import { Checkbox, TextField } from '../../base/ui/fields.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { Tried } from '../trials/tried.js';
import { Acknowledgment, announceRelease, ReviewNotice } from './conditions.js';
import { isUnsettled, MannerChoice, startedText, useManner } from './manner.js';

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
  const preview = useRead('previewDeploy', { agent: copy.name });
  const difference = useRead('diffRevision', { agent: copy.name, revision, baseAgent: production });
  const manner = useManner(production);
  return (
    <Dialog title={`Deploy to ${production}`} onClose={onClose} size="wide">
      <Loaded reading={preview}>
        {({
          mode,
          unacknowledged: tools,
          orphanedQueue,
          reviewRequired,
          unchanged,
          replaces,
          outdated,
          undoes,
          ...tried
        }) =>
          unchanged ? (
            <Notice>
              There is nothing to deploy: revision {replaces} of {production} has this configuration already. A draft of
              this copy must be activated here first.
            </Notice>
          ) : (
            <DialogForm
              submit={manner.rollsOut ? 'Roll out' : 'Deploy'}
              blocked={!source || isUnsettled(manner) || !difference.data || reviewRequired || !!tried.trialRequired}
              change={async (client, entries) => {
                if (tools.length > 0) await client.acknowledgeTools({ agent: production, tools });
                return client.deployStagingCopy({
                  agent: copy.name,
                  replaces: outdated ? replaces : undefined,
                  ...manner.request(entries),
                  hash: source?.hash,
                  name: entries.text('name'),
                  description: entries.text('description'),
                });
              }}
              onDone={(deployed) => {
                const { number, rollout } = deployed;
                announceRelease(
                  rollout ? startedText(rollout) : `Revision ${number} of ${production} is active`,
                  deployed,
                );
                navigate(agentAddress(production, rollout && '/rollout'));
              }}
              onClose={onClose}
            >
              <p>
                {reviewRequired ? 'Once it is approved, this' : 'This'} copy's revision {revision} replaces revision{' '}
                {replaces} of <b>{production}</b>, which stays <b>{mode === 'live' ? 'live' : 'in dry run'}</b> and
                keeps its own schedules and settings.
              </p>
              {source && reviewRequired && <ReviewNotice revision={source} />}
              <Tried of={tried} />
              {outdated && (
                <>
                  <Notice tone="warning">
                    This copy is outdated. Deploying it may undo this, which has changed in {production} since:
                  </Notice>
                  <Diff changes={undoes} />
                  <Checkbox key={replaces} required label={`Replace revision ${replaces} all the same`} />
                </>
              )}
              {orphanedQueue && <Notice tone="warning">The trigger on {orphanedQueue} will be switched off.</Notice>}
              <h3>Changes from revision {replaces}</h3>
              <Loaded reading={difference}>{(changes) => <Changes of={changes} />}</Loaded>
              <MannerChoice manner={manner} of="deployment" back={replaces} />
              <TextField name="name" label="Name" placeholder="Written from the diff by default" />
              <TextField name="description" label="Description" />
              <Acknowledgment tools={tools} />
            </DialogForm>
          )
        }
      </Loaded>
    </Dialog>
  );
}
