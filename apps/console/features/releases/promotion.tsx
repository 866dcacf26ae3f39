import { type ReactNode, useState } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import { useOptional, useRead } from '../../base/api/queries.js';
import { Dialog, DialogForm } from '../../base/ui/dialog.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Tried } from '../trials/tried.js';
import { Acknowledgment, announceRelease, GuardChoice, ReviewNotice } from './conditions.js';

export function Promotion({ agent, onClose }: { agent: Agent; onClose: () => void }): ReactNode {
  const [number] = useState(agent.activeRevision);
  const ofRevision = { agent: agent.name, revision: number };
  const revision = useRead('getRevision', ofRevision).data;
  const preview = useRead('previewActivation', ofRevision);
  const review = useRead('getReview', ofRevision).data;
  const knownGood = useOptional('getKnownGood', { agent: agent.name }).data;
  return (
    <Dialog title={`Promote ${agent.name} to live?`} onClose={onClose}>
      <Loaded reading={preview}>
        {({ unacknowledged: tools }) => (
          <DialogForm
            submit="Go live"
            blocked={review?.awaited}
            change={async (client, entries) => {
              if (tools.length > 0) await client.acknowledgeTools({ agent: agent.name, tools });
              return client.promoteAgent({ agent: agent.name, ifActive: number, guard: entries.checked('guard') });
            }}
            onDone={(promoted) => announceRelease(`${agent.name} is live`, promoted)}
            onClose={onClose}
          >
            <p>
              From now on, new runs of <b>revision {number}</b> write for real. Runs that were requested before stay in
              dry run.
            </p>
            {revision && <ReviewNotice revision={revision} />}
            {review?.awaited && <Tried of={review} />}
            {knownGood && <GuardChoice of="promotion" back={`revision ${knownGood.number}`} />}
            <Acknowledgment tools={tools} />
          </DialogForm>
        )}
      </Loaded>
    </Dialog>
  );
}
