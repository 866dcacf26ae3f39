import type { ReactNode } from 'react';
import type { Client } from '#libs/api/client';
import type { Reopening } from '#libs/api/routes/scheduling/queues';
import { type Reading, useAll, useRead } from '../../base/api/queries.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { announce } from '../../base/ui/toasts.js';
import { count } from '../../base/ui/words.js';
import { Calls } from '../tools/calls.js';

const WRITES_LISTED = 100;

interface ReopeningProps {
  title: string;
  preview: Reading<Reopening[]>;
  /** Gives the number of cases that it reopened. */
  reopen: (client: Client, seenThrough: number) => Promise<number>;
  onClose: () => void;
}

function ReopeningDialog({ preview, reopen, ...dialog }: ReopeningProps): ReactNode {
  const cases = preview.data?.filter(({ erased }) => !erased) ?? [];
  const writes = cases.flatMap((each) => each.writes.map((write) => ({ ...write, reply: null })));
  const isCut = writes.length > WRITES_LISTED || cases.some(({ writesCut }) => writesCut);
  const seenThrough = cases.reduce((latest, { position }) => Math.max(latest, position), 0);
  return (
    <FormDialog
      {...dialog}
      size="wide"
      submit={`Reopen ${count(cases.length, 'case')}`}
      tone="danger"
      blocked={cases.length === 0}
      change={(client) => reopen(client, seenThrough)}
      onDone={(reopened) => announce(`Reopened ${count(reopened, 'case')}`)}
    >
      <Loaded reading={preview}>
        {() =>
          cases.length === 0 ? (
            <p>There is no case that can be reopened.</p>
          ) : writes.length === 0 && !isCut ? (
            <p>No real writes went through the gateway.</p>
          ) : (
            <>
              <Notice tone="warning">
                A new run may make these real writes again.{isCut && ' There are more than are shown.'}
              </Notice>
              <Calls calls={writes.slice(0, WRITES_LISTED)} />
            </>
          )
        }
      </Loaded>
    </FormDialog>
  );
}

export function ReopenCase({ onClose, ...place }: { queue: string; case: string; onClose: () => void }): ReactNode {
  const { data, ...reading } = useRead('previewReopenCase', place);
  return (
    <ReopeningDialog
      title="Reopen this case?"
      preview={{ ...reading, data: data && [data] }}
      reopen={(client, seenThrough) => client.reopenCase({ ...place, seenThrough }).then(() => 1)}
      onClose={onClose}
    />
  );
}

export function ReopenHandled({
  onClose,
  ...place
}: {
  agent: string;
  revision: number;
  onClose: () => void;
}): ReactNode {
  async function reopen(client: Client, seenThrough: number): Promise<number> {
    let reopened = 0;
    let cursor: string | undefined;
    do {
      const page = await client.reopenHandledCases({ ...place, cursor, seenThrough });
      reopened += page.reopened;
      cursor = page.next ?? undefined;
    } while (cursor !== undefined);
    return reopened;
  }
  const preview = useAll('previewReopenHandledCases', place);
  return (
    <ReopeningDialog title={`Reopen the cases of revision ${place.revision}?`} {...{ preview, reopen, onClose }} />
  );
}
