import { type ReactNode, useState } from 'react';
import type { Proposal } from '#libs/api/routes/proposals';
import { useRead } from '../../base/api/queries.js';
import { StartTrial } from '../trials/start.js';

export function TryProposal({ proposal, onClose }: { proposal: Proposal; onClose: () => void }): ReactNode {
  // The round that was read is the one that is tried.
  const [{ id, agent, round, run, revision }] = useState(proposal);
  const staged = useRead('getRevision', !!revision && { agent, revision }).data;
  return (
    <StartTrial
      {...{ agent, onClose }}
      what="this proposal"
      unenforced={staged?.unenforced ?? []}
      run={run ?? undefined}
      start={(client, sources) => client.tryProposal({ proposal: id, round, ...sources })}
    />
  );
}
