import { MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { useNaming } from '../../base/api/people.js';
import { usePages, useRead } from '../../base/api/queries.js';
import { useMay, useSourceHidden } from '../../base/api/session.js';
import { proposalAddress, runAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Dialog, Opener } from '../../base/ui/dialog.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Section } from '../../base/ui/section.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { SOURCE_HIDDEN, Withheld } from '../../base/ui/value.js';
import { shortId } from '../../base/ui/words.js';
import { Conversation } from './conversation.js';
import { Opening } from './opening.js';

export function Proposals({ agent }: { agent: Agent }): ReactNode {
  const id = useLocation()[0].split('/')[4];
  if (useSourceHidden()) return <Withheld>{SOURCE_HIDDEN} So it takes and shows no proposals.</Withheld>;
  return id ? <OneProposal key={id} id={id} /> : <List agent={agent.name} />;
}

function OneProposal({ id }: { id: string }): ReactNode {
  return (
    <Loaded reading={useRead('getProposal', { proposal: id })}>
      {(proposal) => (
        <div className="proposal">
          <Section
            title={`Proposal ${shortId(id)}`}
            about={
              <>
                From{' '}
                {proposal.run ? (
                  <Link href={runAddress(proposal.run)}>run {shortId(proposal.run)}</Link>
                ) : (
                  'the agent alone'
                )}
                , against revision {proposal.base}.
              </>
            }
            actions={<Status of={proposal.status} />}
          >
            <Conversation proposal={proposal} />
          </Section>
        </div>
      )}
    </Loaded>
  );
}

function List({ agent }: { agent: string }): ReactNode {
  const named = useNaming();
  const [, navigate] = useLocation();
  const proposals = usePages('listProposals', { agent, order: 'desc', limit: 30 });
  const start = useMay('edit') && (
    <Opener label="Propose a change">
      {(close) => (
        <Dialog title={`Propose a change to ${agent}`} onClose={close}>
          <Opening from={{ agent }} onDone={({ id }) => navigate(proposalAddress(agent, id))} />
        </Dialog>
      )}
    </Opener>
  );
  return (
    <Section title="Proposals" about="Nothing changes until an operator applies one." actions={start}>
      <LoadedTable
        label="Proposals"
        reading={proposals}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={MessagesSquare} title="No proposals yet">
            Open a run that went wrong, and choose “Revise from this run”.
          </Empty>
        }
        columns={{
          Instruction: ({ id, instruction }) => (
            <p className="clip">
              <Link href={proposalAddress(agent, id)} className="row-link">
                {instruction ?? 'Erased'}
              </Link>
            </p>
          ),
          Status: ({ status }) => <Status of={status} />,
          From: ({ run }) => (run ? <Link href={runAddress(run)}>Run {shortId(run)}</Link> : 'The agent'),
          By: ({ createdBy }) => named(createdBy),
          Opened: ({ createdAt }) => <Time at={createdAt} />,
        }}
      />
    </Section>
  );
}
