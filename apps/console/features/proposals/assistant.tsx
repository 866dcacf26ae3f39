import type { ReactNode } from 'react';
import { useRead } from '../../base/api/queries.js';
import { useParameter } from '../../base/ui/addresses.js';
import { Button } from '../../base/ui/button.js';
import { Dialog } from '../../base/ui/dialog.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Conversation } from './conversation.js';
import { Opening } from './opening.js';

/** The builder's chat. `?assistant=` holds the proposal that it is about, or "new". */
export function Assistant({ agent }: { agent: string }): ReactNode {
  const [id = 'new', setId] = useParameter('assistant');
  const proposal = useRead('getProposal', id !== 'new' && { proposal: id });
  return (
    <Dialog title="Assistant" size="side" onClose={() => setId(undefined)}>
      {id === 'new' ? (
        <Opening from={{ agent }} onDone={(opened) => setId(opened.id)} />
      ) : (
        <Loaded reading={proposal}>
          {(shown) => (
            <div className="stack">
              <Conversation proposal={shown} />
              <Button tone="quiet" onClick={() => setId('new')}>
                Start another conversation
              </Button>
            </div>
          )}
        </Loaded>
      )}
    </Dialog>
  );
}
