import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Configuration } from '#libs/configuration/schema';
import { faultsIn, problemOf, useUnmended } from '../../base/api/problems.js';
import { useChange } from '../../base/api/queries.js';
import { useMay, useOwnStorage } from '../../base/api/session.js';
import { useStored } from '../../base/api/stored.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { Button } from '../../base/ui/button.js';
import { FaultsContext, TextField } from '../../base/ui/fields.js';
import { Failure, Notice } from '../../base/ui/notice.js';
import { Page } from '../../base/ui/section.js';
import { announce } from '../../base/ui/toasts.js';
import { Discard } from './action-bar.js';
import { ConfigurationForm } from './configuration-form.js';
import { useUploading } from './knowledge.js';
import './builder.css';

interface Sketch {
  name: string;
  config: Configuration;
}

const BLANK: Sketch = { name: '', config: { instructions: '' } };

export default function NewAgent(): ReactNode {
  const [, navigate] = useLocation();
  const storage = useOwnStorage<Sketch>('new-agent', 'window');
  const uploading = useUploading();
  const change = (next: (sketch: Sketch) => Partial<Sketch>): void => {
    const latest = storage.get() ?? BLANK;
    storage.set({ ...latest, ...next(latest) });
  };
  const kept = useStored(storage);
  const { name, config } = kept ?? BLANK;
  const {
    mutate,
    error: failure,
    isPending,
  } = useChange(
    (client) => client.createAgent({ name: name.trim(), config }),
    (agent) => {
      navigate(agentAddress(agent.name));
      storage.set(undefined);
      announce(`${agent.name} is deployed, in dry run`);
    },
  );
  const error = useUnmended(failure, { name, config });
  const taken = problemOf(error)?.code === 'name-taken' && [{ path: 'name', message: 'That name is taken' }];
  if (!useMay('edit'))
    return (
      <Page title="New agent">
        <Notice>Your role may not create agents.</Notice>
      </Page>
    );

  return (
    <Page title="New agent">
      <FaultsContext value={taken || faultsIn(error)}>
        <div className="card padded">
          <TextField
            name="name"
            label="Name"
            hint="It never changes. Letters, digits, “.”, “_” and “-”."
            placeholder="invoice-checker"
            autoFocus
            value={name}
            readOnly={isPending}
            onChange={({ target }) => change(() => ({ name: target.value }))}
          />
        </div>
        <ConfigurationForm
          config={config}
          onChange={isPending ? undefined : (next) => change((latest) => ({ config: next(latest.config) }))}
        />
      </FaultsContext>
      <div className="action-bar" role="region" aria-label="Actions">
        {error && <Failure error={error} />}
        <p className={kept ? 'state unsaved' : 'state'}>
          {uploading ? 'It can be deployed once the file is uploaded' : 'Kept in this browser until you deploy it'}
        </p>
        {kept && <Discard work={{ discard: () => Promise.resolve(storage.set(undefined)) }} />}
        <Button tone="primary" busy={isPending || uploading} onClick={() => mutate()}>
          Deploy as dry run
        </Button>
      </div>
    </Page>
  );
}
