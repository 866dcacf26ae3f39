import { useTypedStorage } from './typed.js';
import { ChevronsUpDown, GitBranchPlus, Sparkles } from 'lucide-react';
import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import type { Revision, RevisionSummary } from '#libs/api/routes/revisions/revisions';
import { useNaming } from '../../base/api/people.js';
import { usePages, useRead } from '../../base/api/queries.js';
import { useMay, useSourceHidden } from '../../base/api/session.js';
import { revisionAddress, useParameter } from '../../base/ui/addresses.js';
import { RevisionBadge } from '../../base/ui/badges.js';
import { Action, Button } from '../../base/ui/button.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { Opener } from '../../base/ui/dialog.js';
import { Menu, MenuItem } from '../../base/ui/menu.js';
import { Time } from '../../base/ui/time.js';
import { Assistant } from '../proposals/assistant.js';
import { ReopenHandled } from '../scheduling/reopening.js';
import { Versions } from './versions.js';

interface RevisionBarProps {
  agent: Agent;
  number: number;
  revision: Revision | undefined;
}

export function RevisionBar({ agent, number, revision }: RevisionBarProps): ReactNode {
  const [, navigate] = useLocation();
  const typed = useTypedStorage(agent.name);
  const edits = useMay('edit');
  const operates = useMay('operate');
  const changes = !useSourceHidden() && edits;
  const [assisting, setAssisting] = useParameter('assistant');
  const ofRevision = { agent: agent.name, revision: number };
  return (
    <div className="row">
      <Picker {...{ agent, number, revision }} />
      <span className="hint grow clip wide-only">{revision && <Credits of={revision} />}</span>
      {revision && (
        <Opener label={`Version ${revision.version}`} tone="quiet">
          {(close) => <Versions revision={revision} onClose={close} />}
        </Opener>
      )}
      {edits && revision?.open && (
        <Confirmation
          verb="Abandon"
          what={`draft ${number}`}
          tone="quiet"
          change={(client) => client.abandonDraft(ofRevision)}
        >
          It stays in history, and can be forked again.
        </Confirmation>
      )}
      {operates && revision?.state === 'inactive' && !!revision.config?.queues?.length && (
        <Opener label="Reopen its cases" tone="quiet">
          {(close) => <ReopenHandled {...ofRevision} onClose={close} />}
        </Opener>
      )}
      {changes && (
        <Button onClick={() => setAssisting('new')}>
          <Sparkles /> Assistant
        </Button>
      )}
      {changes && assisting && <Assistant agent={agent.name} />}
      {changes && (
        <Action
          change={async (client) => {
            const draft = await client.forkRevision({ agent: agent.name, from: number, keepBase: true });
            // What was typed into a frozen revision was meant for a draft.
            const text = typed.of(number).get();
            if (text && revision && !revision.open && text.baseVersion === revision.version) {
              typed.of(draft.number).set({ config: text.config, baseVersion: draft.version });
              typed.of(number).set(undefined);
            }
            navigate(revisionAddress(agent.name, draft.number));
          }}
        >
          <GitBranchPlus /> New draft
        </Action>
      )}
    </div>
  );
}

function Credits({ of: { activatedBy, activatedAt, createdBy, createdAt } }: { of: RevisionSummary }): ReactNode {
  const named = useNaming();
  return (
    <>
      {activatedBy ? `Activated by ${named(activatedBy)}` : `Forked by ${named(createdBy)}`},{' '}
      <Time at={activatedAt ?? createdAt} />
    </>
  );
}

function Picker({ agent, number, revision }: RevisionBarProps): ReactNode {
  const [, navigate] = useLocation();
  const { data: latest = [], more } = usePages('listRevisions', { agent: agent.name, order: 'desc', limit: 30 });
  const active = useRead('getRevision', { agent: agent.name, revision: agent.activeRevision }).data;
  const listed = [...(active ? [active] : []), ...latest.filter((each) => each.number !== active?.number)];
  return (
    <Menu
      className="picker"
      align="start"
      trigger={
        <>
          <b>Revision {number}</b>
          {revision?.name && <span className="muted clip">{revision.name}</span>}
          {revision && <RevisionBadge of={revision} />}
          <ChevronsUpDown />
        </>
      }
    >
      {listed.map((each) => (
        <MenuItem
          key={each.number}
          label={String(each.number)}
          onClick={() => navigate(revisionAddress(agent.name, each.number))}
        >
          <div className="grow">
            <p className="clip">
              <b>Revision {each.number}</b> {each.name}
            </p>
            <p className="hint">
              <Credits of={each} />
            </p>
          </div>
          <RevisionBadge of={each} />
        </MenuItem>
      ))}
      {more && (
        <MenuItem closeOnClick={false} onClick={more}>
          Show older revisions
        </MenuItem>
      )}
    </Menu>
  );
}
