import { Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Run, RunInFull } from '#libs/api/routes/runs';
import { useAll } from '../../base/api/queries.js';
import { useMay, useSourceHidden } from '../../base/api/session.js';
import { proposalAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Dialog, Opener } from '../../base/ui/dialog.js';
import { Section } from '../../base/ui/section.js';
import { Opening } from './opening.js';

export function ReviseFromRun({ run: { id: run, agent, actions } }: { run: RunInFull }): ReactNode {
  const [, navigate] = useLocation();
  const possible = !useSourceHidden() && actions.revise.allowed;
  const begun = useAll('listProposals', possible && { run }).data?.find(({ open }) => open);
  if (!possible) return null;
  if (begun)
    return (
      <Link href={proposalAddress(agent, begun.id)} className="button primary">
        <Sparkles /> Go on revising
      </Link>
    );
  return (
    <Opener
      tone="primary"
      label={
        <>
          <Sparkles /> Revise from this run
        </>
      }
    >
      {(close) => (
        <Dialog title="Revise from this run" onClose={close}>
          <Opening from={{ run }} onDone={({ id }) => navigate(proposalAddress(agent, id))} />
        </Dialog>
      )}
    </Opener>
  );
}

export function ProposalsOfRun({ run: { id: run, agent } }: { run: Run }): ReactNode {
  const shown = !useSourceHidden();
  const proposals = useAll('listProposals', useMay('readAgents') && shown && { run }).data;
  if (!proposals?.length) return null;
  return (
    <Section title="Proposals">
      <ul className="card list">
        {proposals.map(({ id, instruction, status }) => (
          <li key={id} className="row">
            <Link href={proposalAddress(agent, id)} className="grow clip">
              {instruction ?? 'Erased'}
            </Link>
            <Status of={status} />
          </li>
        ))}
      </ul>
    </Section>
  );
}
