import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Agent } from '#libs/api/routes/agents';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import type { TestWrites } from '#libs/domain/runs/events';
import { useMay } from '../../base/api/session.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { Select } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { InputField } from '../../base/ui/input-field.js';
import { Segments } from '../../base/ui/segments.js';
import { announce } from '../../base/ui/toasts.js';
import { count } from '../../base/ui/words.js';
import { Unenforced } from '../agents/agent-notices.js';

const REPLAYED = 20;

interface TestDialogProps {
  agent: Agent;
  revision: Revision;
  onClose: () => void;
}

export function TestDialog({ agent, revision, onClose }: TestDialogProps): ReactNode {
  const [replaying, setReplaying] = useState(false);
  const mayWrite = useMay('operate') && agent.mode === 'live';
  const ofRevision = { agent: agent.name, revision: revision.number };

  async function start(client: Client, entries: Entries): Promise<number> {
    if (!replaying) {
      const writes = entries.text('writes') as TestWrites;
      await client.requestTestRun({ ...ofRevision, input: entries.input(), writes });
      return 1;
    }
    const { items } = await client.listRuns({ agent: agent.name, group: 'production', order: 'desc', limit: REPLAYED });
    const ended = items.filter(({ status }) => status === 'completed' || status === 'failed');
    if (ended.length === 0) throw new Error('None of the latest production runs has ended. Give an input instead.');
    for (const { id } of ended) await client.requestTestRun({ ...ofRevision, replayOf: id });
    return ended.length;
  }

  return (
    <FormDialog
      title={`Test revision ${revision.number}, version ${revision.version}`}
      submit="Start the test"
      change={start}
      onDone={(started) => {
        announce(`${count(started, 'test run')} requested`);
        document.getElementById('tests')?.scrollIntoView();
      }}
      onClose={onClose}
    >
      <Segments
        label="Test on"
        value={replaying}
        onChange={setReplaying}
        options={[
          [false, 'An input'],
          [true, 'Recent runs'],
        ]}
      />
      {replaying ? (
        <p>
          Replays the inputs of the latest {REPLAYED} production runs, with simulated writes, and says which are fixed
          and which are broken.
        </p>
      ) : (
        <>
          <InputField label="Input" />
          <Select name="writes" label="Writes">
            <option value="simulated">Simulated</option>
            <option value="supervised">Supervised: each is real once it is approved</option>
            {mayWrite && <option value="real">Real throughout</option>}
          </Select>
        </>
      )}
      {revision.unenforced.length > 0 && <Unenforced tools={revision.unenforced} />}
    </FormDialog>
  );
}
