import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Client } from '#libs/api/client';
import type { Trial, TrialSources } from '#libs/api/routes/trials';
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

export function StartTrial({ agent, what, unenforced, run, start, onClose }: StartProps): ReactNode {
  const [, navigate] = useLocation();
  const active = useRead('getActiveRevision', { agent }).data;
  const tools = [...new Set([...(active?.unenforced ?? []), ...unenforced])];
  function sourcesIn(entries: Entries): TrialSources {
    const inputs = entries.text('examples')?.split(/\s*\n\s*/);
    const last = entries.number('last') || undefined;
    if (!inputs && !last && !run) throw new Error('Give a number of past runs, or an input.');
    const examples = inputs?.map((input) => ({ input }));
    return { last, examples, run: run ? [run] : undefined };
  }
  return (
    <FormDialog
      title={`Try ${what}`}
      submit="Start the trial"
      blocked={!active}
      change={(client, entries) => start(client, sourcesIn(entries))}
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
      <TextArea
        name="examples"
        label="More inputs"
        hint={
          <>
            One on each line. <code>revline try --examples</code> takes a file, with criteria and variables.
          </>
        }
      />
    </FormDialog>
  );
}
