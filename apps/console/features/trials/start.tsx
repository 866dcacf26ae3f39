import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Client } from '#libs/api/client';
import type { Example, Trial, TrialSources } from '#libs/api/routes/trials';
import { LIMITS } from '#libs/configuration/limits';
import { unenforcedText } from '#libs/wording/trials';
import { useRead } from '../../base/api/queries.js';
import { trialAddress } from '../../base/ui/addresses.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { TextArea, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Notice } from '../../base/ui/notice.js';

interface StartProps {
  agent: string;
  /** Such as "draft 3". */
  what: string;
  /** The candidate's tools that bypass the gateway. */
  unenforced: string[];
  /** A past run that is among the examples. */
  run?: string;
  start: (client: Client, sources: TrialSources) => Promise<Trial>;
  onClose: () => void;
}

async function examplesIn(file: File | undefined): Promise<Example[]> {
  if (!file) return [];
  if (file.size > LIMITS.trialBytes)
    throw new Error(`${file.name} is larger than the limit of ${LIMITS.trialBytes / 2 ** 20} MiB.`);
  // A browser refuses to read a file that has changed since it was chosen, as one has whose fault was just mended.
  const bytes = await file.arrayBuffer().catch(() => {
    throw new Error(`${file.name} has changed, or cannot be read. Choose it again.`);
  });
  const { readExamples } = await import('#libs/example-file/example-file');
  return readExamples(new Uint8Array(bytes), file.name);
}

export function StartTrial({ agent, what, unenforced, run, start, onClose }: StartProps): ReactNode {
  const [, navigate] = useLocation();
  const active = useRead('getActiveRevision', { agent }).data;
  const tools = [...new Set([...(active?.unenforced ?? []), ...unenforced])];
  async function sourcesIn(entries: Entries): Promise<TrialSources> {
    const inputs = entries.text('examples')?.split(/\s*\n\s*/) ?? [];
    const examples = [...(await examplesIn(entries.file('file'))), ...inputs.map((input) => ({ input }))];
    const last = entries.number('last') || undefined;
    if (examples.length === 0 && !last && !run) throw new Error('Give a number of past runs, a file, or an input.');
    return { last, examples: examples.length > 0 ? examples : undefined, run: run ? [run] : undefined };
  }
  return (
    <FormDialog
      title={`Try ${what}`}
      submit="Start the trial"
      blocked={!active}
      change={async (client, entries) => start(client, await sourcesIn(entries))}
      onDone={({ id }) => navigate(trialAddress(agent, id))}
      onClose={onClose}
    >
      <p>
        A worker runs each example on {what} and on the active revision, with simulated writes. The criteria that the
        two share decide.{run && ' The run that the proposal came from is one of the examples.'}
      </p>
      {tools.length > 0 && <Notice tone="warning">{unenforcedText(tools)}</Notice>}
      <TextField
        name="last"
        label="Latest production runs"
        type="number"
        min={0}
        max={LIMITS.trialExamples}
        defaultValue={20}
      />
      <TextField
        name="file"
        label="A file of examples"
        type="file"
        hint="YAML, JSON, JSON Lines or CSV. It can give each example criteria and variables."
      />
      <TextArea name="examples" label="More inputs" hint="One on each line." />
    </FormDialog>
  );
}
