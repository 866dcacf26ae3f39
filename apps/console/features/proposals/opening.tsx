import type { ReactNode } from 'react';
import type { Proposal } from '#libs/api/routes/proposals';
import { TextArea } from '../../base/ui/fields.js';
import { Form } from '../../base/ui/form.js';
import { useAuthoringModel } from './authoring-model.js';

interface OpeningProps {
  from: { agent: string } | { run: string };
  onDone: (proposal: Proposal) => void;
}

export function Opening({ from, onDone }: OpeningProps): ReactNode {
  const model = useAuthoringModel();
  return (
    <Form
      submit="Start revising"
      change={(client, entries) => {
        const wanted = { instruction: entries.text('instruction') ?? '', model: model.chosenIn(entries) };
        return 'run' in from
          ? client.proposeFromRun({ ...from, ...wanted })
          : client.proposeForAgent({ ...from, ...wanted });
      }}
      onDone={onDone}
    >
      <p className="muted">
        A model reads {'run' in from && "this run's transcript and "}the active revision, and proposes a change. Nothing
        changes until an operator applies it.
      </p>
      <TextArea name="instruction" label="What should change?" rows={4} required />
      {model.field}
    </Form>
  );
}
