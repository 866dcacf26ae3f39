import { Archive, Lock, Split } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { useNaming } from '../../base/api/people.js';
import { rolloutAddress } from '../../base/ui/addresses.js';
import { Notice } from '../../base/ui/notice.js';

export function Banner({ agent, revision }: { agent: Agent; revision: Revision }): ReactNode {
  const named = useNaming();
  if (revision.state === 'active')
    return (
      <Notice tone="good" icon={Lock}>
        <b>Active revision.</b>{' '}
        {agent.candidateRevision ? "Every new run outside the rollout's share" : 'Every new run'} uses it, with{' '}
        {agent.mode === 'live' ? 'real' : 'simulated'} writes. It is frozen, so changes go into a draft.
      </Notice>
    );
  const rollout = <Link href={rolloutAddress(agent.name, revision.number)}>See its rollout</Link>;
  if (revision.state === 'candidate')
    return (
      <Notice tone="info" icon={Split}>
        <b>Candidate.</b> A random share of runs uses it, beside revision {agent.activeRevision}. It is frozen, so
        changes go into a draft. {rollout}
      </Notice>
    );
  if (revision.open)
    return (
      <Notice tone="draft">
        <b>Draft.</b> Nothing here reaches production until it is activated.{' '}
        {revision.approvedBy && `${named(revision.approvedBy)} approved version ${revision.version}.`}
      </Notice>
    );
  return (
    <Notice icon={Archive}>
      <b>{revision.abandoned ? 'Abandoned draft.' : 'Inactive revision.'}</b> This is history. Production runs revision{' '}
      {agent.activeRevision}. {revision.state === 'inactive' && !revision.activatedAt && rollout}
    </Notice>
  );
}
