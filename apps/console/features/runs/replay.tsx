import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Run } from '#libs/api/routes/runs';
import { useNaming } from '../../base/api/people.js';
import { useAll, useRead } from '../../base/api/queries.js';
import { runAddress } from '../../base/ui/addresses.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { Select } from '../../base/ui/fields.js';
import { Loaded } from '../../base/ui/loaded.js';
import { VariableFields } from '../../base/ui/variable-fields.js';

export function ReplayDialog({ run: { id, agent }, onClose }: { run: Run; onClose: () => void }): ReactNode {
  const named = useNaming();
  const [, navigate] = useLocation();
  const drafts = useAll('listRevisions', { agent, state: 'draft', order: 'desc' });
  const active = useRead('getAgent', { agent }).data?.activeRevision;
  const [chosen, setChosen] = useState<number>();
  const offered = [...(drafts.data ?? []).flatMap(({ number, open }) => (open ? number : [])), active];
  const revision = offered.includes(chosen) ? (chosen ?? offered[0]) : offered[0];
  return (
    <FormDialog
      title="Replay this run"
      submit="Replay"
      blocked={!drafts.data || !active}
      change={(client, entries) =>
        client.requestTestRun({
          agent,
          revision: entries.number('revision')!,
          replayOf: id,
          variables: entries.variables(),
        })
      }
      onDone={(replay) => navigate(runAddress(replay.id))}
      onClose={onClose}
    >
      <p>A test run gets the same input, with simulated writes. It runs what is saved, without anybody's edits.</p>
      <Loaded reading={drafts}>
        {(all) => (
          <Select
            name="revision"
            label="On"
            value={revision}
            onChange={({ target }) => setChosen(Number(target.value))}
          >
            {all.map(
              ({ number, version, name, open, createdBy }) =>
                open && (
                  <option key={number} value={number}>
                    Draft {number}, version {version}: {name ?? `by ${named(createdBy)}`}
                  </option>
                ),
            )}
            {active && <option value={active}>Revision {active}, which is active</option>}
          </Select>
        )}
      </Loaded>
      {revision && <VariableFields agent={agent} revision={revision} replay />}
    </FormDialog>
  );
}
