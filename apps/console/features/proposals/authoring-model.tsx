import { type ReactNode, useState } from 'react';
import type { Proposal } from '#libs/api/routes/proposals';
import { useOwnStorage } from '../../base/api/session.js';
import { TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';

/** Every round can name its model. The field starts with the proposal's last one, or else the member's. */
export function useAuthoringModel(proposal?: Proposal): {
  field: ReactNode;
  chosenIn: (entries: Entries) => string | undefined;
} {
  const remembered = useOwnStorage<string>('authoring-model');
  const [own] = useState(() => remembered.get());
  const last = proposal?.rounds.findLast(({ model }) => model)?.model ?? own;
  return {
    field: (
      <TextField
        key={last}
        name="model"
        label="Authoring model"
        placeholder="provider:model"
        defaultValue={last}
        required
      />
    ),
    chosenIn(entries) {
      remembered.set(entries.text('model'));
      return entries.text('model');
    },
  };
}
