import type { ReactNode } from 'react';
import type { Proposal } from '#libs/api/routes/proposals';
import { useOwnStorage } from '../../base/api/session.js';
import { TextArea, TextField } from '../../base/ui/fields.js';
import { Form } from '../../base/ui/form.js';

interface OpeningProps {
  from: { agent: string } | { run: string };
  onDone: (proposal: Proposal) => void;
}

export function Opening({ from, onDone }: OpeningProps): ReactNode {
  const lastModel = useOwnStorage<string>('authoring-model');
  return (
    <Form
      submit="Start revising"
      change={async (client, entries) => {
        const wanted = { instruction: entries.text('instruction') ?? '', model: entries.text('model') };
        const proposal = await ('run' in from
          ? client.proposeFromRun({ ...from, ...wanted })
          : client.proposeForAgent({ ...from, ...wanted }));
        lastModel.set(wanted.model);
        return proposal;
      }}
      onDone={onDone}
    >
      <p className="muted">
        A model reads {'run' in from && "this run's transcript and "}the active revision, and proposes a change. Nothing
        changes until an operator applies it.
      </p>
      <TextArea name="instruction" label="What should change?" rows={4} required />
      <TextField
        name="model"
        label="Authoring model"
        placeholder="provider:model"
        defaultValue={lastModel.get()}
        required
      />
    </Form>
  );
}
