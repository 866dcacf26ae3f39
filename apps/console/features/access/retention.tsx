import type { ReactNode } from 'react';
import { count } from '#libs/wording/words';
import { useMay } from '../../base/api/session.js';
import { Status } from '../../base/ui/badges.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { TextField } from '../../base/ui/fields.js';

export function Retention({ days }: { days: number | null }): ReactNode {
  return (
    <li className="row">
      <div className="grow wraps">
        <p className="row">
          <b>Erase by age</b> <Status of={days === null ? 'off' : 'on'} />
        </p>
        <p className="hint">
          {days === null ? 'Runs keep their content.' : `A run's content is erased after ${count(days, 'day')}.`} An
          agent may have a period of its own, or a legal hold.
        </p>
      </div>
      {useMay('administer') && (
        <Opener label="Change" name="Change how long runs keep their content">
          {(close) => (
            <FormDialog
              title="Erase by age"
              submit="Save"
              change={(client, entries) =>
                client.changePolicy({ retainRunContentDays: entries.number('retainRunContentDays') ?? null })
              }
              onClose={close}
            >
              <TextField
                name="retainRunContentDays"
                label="Days after which a run's content is erased"
                type="number"
                placeholder="Never"
                hint="Runs that are older lose theirs at once, for good. Figures and proofs stay."
                defaultValue={days ?? ''}
              />
            </FormDialog>
          )}
        </Opener>
      )}
    </li>
  );
}
