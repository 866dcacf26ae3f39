import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { sentence } from '#libs/wording/words';
import { usePages } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { runAddress } from '../../base/ui/addresses.js';
import { Dialog, Opener } from '../../base/ui/dialog.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { asText } from '../../base/ui/value.js';
import { shortId } from '../../base/ui/words.js';
import { ReopenCase } from './reopening.js';

export function HeldCases({ queue, onClose }: { queue: string; onClose: () => void }): ReactNode {
  const held = usePages('listCases', { queue, status: 'held', limit: 30 });
  const operates = useMay('operate');
  return (
    <Dialog title={`Held cases of ${queue}`} onClose={onClose}>
      <div className="stack">
        <p>Each may be half done. Reopening one first shows what it wrote.</p>
        <Loaded reading={held}>
          {(cases) => (
            <ul className="card list">
              {cases.map(({ id, input, run, heldFor }) => (
                <li key={id} className="row">
                  <div className="grow">
                    <p className="mono clip">{asText(input)}</p>
                    <p className="hint">
                      {sentence(heldFor ?? 'held')}
                      {run && (
                        <>
                          , in <Link href={runAddress(run)}>run {shortId(run)}</Link>
                        </>
                      )}
                    </p>
                  </div>
                  {operates && (
                    <Opener label="Reopen">{(close) => <ReopenCase queue={queue} case={id} onClose={close} />}</Opener>
                  )}
                </li>
              ))}
            </ul>
          )}
        </Loaded>
        <More of={held} />
      </div>
    </Dialog>
  );
}
