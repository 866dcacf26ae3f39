import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Erasure } from '#libs/api/routes/audit/audit';
import { personErased } from '#libs/wording/erasures';
import { useMay } from '../../base/api/session.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Section } from '../../base/ui/section.js';

export function ErasePerson(): ReactNode {
  const [erasure, setErasure] = useState<Erasure>();
  if (!useMay('administer')) return null;

  const openers = (['user', 'conversation'] as const).map((label) => {
    const erase = async (client: Client, entries: Entries): Promise<void> =>
      setErasure(
        await client.eraseContent({ [label]: entries.text(label) ?? '', reason: entries.text('reason') ?? '' }),
      );
    return (
      <Opener key={label} label={`Erase a ${label}`}>
        {(close) => (
          <FormDialog title={`Erase a ${label}`} submit="Erase for good" tone="danger" change={erase} onClose={close}>
            <p>This erases all that their runs hold, and what was made from those. It cannot be undone.</p>
            <TextField name={label} label={`Your id of the ${label}`} required />
            <TextField name="reason" label="Reason" required hint="It goes on record, so do not name the person." />
          </FormDialog>
        )}
      </Opener>
    );
  });
  return (
    <Section title="Erasure" about="For a person who asks to be forgotten. Figures and proofs stay." actions={openers}>
      {erasure && (
        <ul className="card list" aria-label="What was erased">
          {personErased(erasure).map((line) => (
            <li key={line} className="wraps">
              {line}
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}
