import { type ReactNode, useState } from 'react';
import type { Client } from '#libs/api/client';
import type { Agent } from '#libs/api/routes/agents';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import type { TestWrites } from '#libs/domain/runs/events';
import { problemOf } from '../../base/api/problems.js';
import { useMay } from '../../base/api/session.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { Select, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { InputField } from '../../base/ui/input-field.js';
import { Segments } from '../../base/ui/segments.js';
import { announce } from '../../base/ui/toasts.js';
import { VariableFields } from '../../base/ui/variable-fields.js';
import { count } from '../../base/ui/words.js';
import { Unenforced } from '../agents/agent-notices.js';

const REPLAYED = 20;

interface TestDialogProps {
  agent: Agent;
  revision: Revision;
  onClose: () => void;
}

export function TestDialog({ agent, revision, onClose }: TestDialogProps): ReactNode {
  const [on, setOn] = useState<'input' | 'run' | 'recent'>('input');
  const mayWrite = useMay('operate') && agent.mode === 'live';
  const ofRevision = { agent: agent.name, revision: revision.number };

  async function start(client: Client, entries: Entries): Promise<{ started: number; erased?: number }> {
    const request = { ...ofRevision, variables: entries.variables() };
    if (on === 'input') {
      const writes = entries.text('writes') as TestWrites;
      await client.requestTestRun({ ...request, input: entries.input(), writes });
      return { started: 1 };
    }
    if (on === 'run') {
      await client.requestTestRun({ ...request, replayOf: entries.text('replayOf') });
      return { started: 1 };
    }
    const latest = { group: 'production', status: 'completed-or-failed', order: 'desc', limit: REPLAYED } as const;
    const { items } = await client.listRuns({ agent: agent.name, ...latest });
    if (items.length === 0) throw new Error('No production run has ended yet. Give an input instead.');
    const erased: unknown[] = [];
    for (const { id } of items) {
      await client.requestTestRun({ ...request, replayOf: id }).catch((error: unknown) => {
        if (problemOf(error)?.code !== 'content-erased') throw error;
        erased.push(error);
      });
    }
    if (erased.length === items.length) throw erased[0];
    return { started: items.length - erased.length, erased: erased.length };
  }

  return (
    <FormDialog
      title={`Test revision ${revision.number}, version ${revision.version}`}
      submit="Start the test"
      change={start}
      onDone={({ started, erased }) => {
        const leftOut = erased ? `. Left out ${count(erased, 'run')} whose input was erased.` : '';
        announce(`${count(started, 'test run')} requested${leftOut}`);
        document.getElementById('tests')?.scrollIntoView();
      }}
      onClose={onClose}
    >
      <Segments
        label="Test on"
        value={on}
        onChange={setOn}
        options={[
          ['input', 'An input'],
          ['run', 'A past run'],
          ['recent', 'Recent runs'],
        ]}
      />
      {on === 'run' && (
        <TextField
          name="replayOf"
          label="Run"
          hint="Its id, short or whole. Writes are simulated."
          required
          pattern=".*\S.*"
        />
      )}
      {on === 'recent' && (
        <p>
          Replays the inputs of the latest {REPLAYED} production runs, with simulated writes, and says which are fixed
          and which are broken.
        </p>
      )}
      {on === 'input' && (
        <>
          <InputField label="Input" />
          <Select name="writes" label="Writes">
            <option value="simulated">Simulated</option>
            <option value="supervised">Supervised: each is real once it is approved</option>
            {mayWrite && <option value="real">Real throughout</option>}
          </Select>
        </>
      )}
      <VariableFields {...ofRevision} replay={on !== 'input'} />
      {revision.unenforced.length > 0 && <Unenforced tools={revision.unenforced} />}
    </FormDialog>
  );
}
