import { useIsMutating } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Client } from '#libs/api/client';
import type { Agent } from '#libs/api/routes/agents';
import type { Preview } from '#libs/api/routes/releases/activation';
import type { Rollout } from '#libs/api/routes/releases/rollouts';
import type { Revision, SwitchedRevision } from '#libs/api/routes/revisions/revisions';
import type { Note } from '#libs/configuration/note';
import { stopWarning } from '#libs/wording/rollouts';
import { useNaming } from '../../base/api/people.js';
import { useOptional, useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { agentAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { ModeBadge } from '../../base/ui/badges.js';
import { Dialog, DialogForm, Opener } from '../../base/ui/dialog.js';
import { Changes, Diff } from '../../base/ui/difference.js';
import { Checkbox, TextArea, TextField } from '../../base/ui/fields.js';
import type { Entries } from '../../base/ui/form.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Notice } from '../../base/ui/notice.js';
import { Time } from '../../base/ui/time.js';
import { Tried, TryRevision } from '../trials/tried.js';
import { announce } from '../../base/ui/toasts.js';
import { Acknowledgment, announceRelease, Overtaken, ReviewNotice } from './conditions.js';
import { Consequences } from './consequences.js';
import { isUnsettled, MannerChoice, startedText, useManner } from './manner.js';
import { Outdated } from './rebase.js';
import { RollbackTargets } from './rollback-targets.js';
import './activation.css';

/** `?activate=N` on any view of an agent previews revision N, and activates it or rolls back to it. */
export function Activation({ agent }: { agent: Agent }): ReactNode {
  const [wanted, want] = useParameter('activate');
  const number = wholeNumberIn(wanted);
  // A choice inside the dialog keeps its form. Any other change of the address opens it afresh.
  const [choices, setChoices] = useState<{ first: number; chosen: number[] }>();
  if (number === undefined) return null;
  const { first, chosen } = choices?.chosen.includes(number) ? choices : { first: number, chosen: [number] };
  function choose(revision: number): void {
    setChoices({ first, chosen: [...chosen, revision] });
    want(revision);
  }
  return <Opened key={first} agent={agent} number={number} onChoose={choose} onClose={() => want(undefined)} />;
}

interface OpenedProps {
  agent: Agent;
  number: number;
  onChoose: (revision: number) => void;
  onClose: () => void;
}

function Opened({ agent, number, onChoose, onClose }: OpenedProps): ReactNode {
  const ofRevision = { agent: agent.name, revision: number };
  const revision = useRead('getRevision', ofRevision, { keep: true });
  const preview = useRead('previewActivation', ofRevision, { keep: true });
  const [rollback, setRollback] = useState<boolean>();
  if (rollback === undefined && revision.data) setRollback(revision.data.state === 'inactive');
  return (
    <Dialog title={`${rollback ? 'Roll back to' : 'Activate'} revision ${number}`} onClose={onClose} size="wide">
      <Loaded reading={revision}>
        {(target) => (
          <Loaded reading={preview}>
            {(shown) => <Decision {...{ agent, number, target, onChoose, onClose }} preview={shown} />}
          </Loaded>
        )}
      </Loaded>
    </Dialog>
  );
}

interface DecisionProps extends OpenedProps {
  target: Revision;
  preview: Preview;
}

function Decision({ agent, number, target, preview, onChoose, onClose }: DecisionProps): ReactNode {
  const named = useNaming();
  // While another revision is being read, the last one stays, so that the form keeps its text and its focus.
  const loading = target.number !== number || preview.revision !== number;
  const { rolledBack } = preview;
  const [edits, operates] = [useMay('edit'), useMay('operate')];
  // What was read is what is sent. So two people who react to one incident make one rollback.
  const now = { replaces: preview.replaces, hash: target.hash, rollback: preview.rollback };
  const [read, setRead] = useState(now);
  const sending = useIsMutating() > 0;
  const isActive = !sending && preview.replaces === number;
  const saved = !read.rollback && read.hash !== target.hash;
  const moved = !sending && (read.replaces !== now.replaces || saved);
  const tools = agent.mode === 'live' && !read.rollback ? preview.unacknowledged : [];
  const [, navigate] = useLocation();
  const [isDraft] = useState(target.state === 'draft');
  const manner = useManner(isDraft && operates && agent.name);
  const { data: rollout } = useOptional('getRollout', read.rollback && { agent: agent.name });
  const stopped = stopWarning(rollout, now.replaces);

  function done(answer: SwitchedRevision | Rollout): void {
    if (!('candidate' in answer)) return announceRelease(`Revision ${number} is active`, answer);
    announce(startedText(answer));
    navigate(agentAddress(agent.name, '/rollout'));
  }

  async function change(client: Client, entries: Entries): Promise<SwitchedRevision | Rollout> {
    const { replaces, hash, rollback } = read;
    if (rollback)
      return client.rollBack({ agent: agent.name, to: number, ifActive: replaces, reason: entries.text('reason') });
    if (tools.length > 0) await client.acknowledgeTools({ agent: agent.name, tools });
    const note = { name: entries.text('name'), description: entries.text('description') };
    const { guard, rollout: plan } = manner.request(entries);
    const expected = preview.outdated ? { replaces } : { ifActive: replaces };
    const release = { agent: agent.name, revision: number, ...expected, hash, ...note };
    return plan ? client.startRollout({ ...release, ...plan }) : client.activateRevision({ ...release, guard });
  }

  const shown = (
    <>
      <Heading agent={agent} target={target} replaces={read.replaces} />
      {isActive && <Notice tone="good">Revision {number} is the active one now. There is nothing left to do.</Notice>}
      {moved && !isActive && (
        <Overtaken onRead={() => setRead(now)}>
          {saved ? 'Somebody saved this draft' : `Revision ${now.replaces} became active`}
        </Overtaken>
      )}
      {read.rollback && rolledBack && !sending && (
        <Notice tone="warning">
          {named(rolledBack.by)} rolled back from revision {rolledBack.from} to {preview.replaces}, at{' '}
          <Time at={rolledBack.at} />.
        </Notice>
      )}
      {stopped && !sending && <Notice tone="warning">{stopped}</Notice>}
      {!isDraft && preview.rollingOut && (
        <Notice tone="warning">This ends the rollout of revision {preview.rollingOut}.</Notice>
      )}
      {read.rollback && (rolledBack ?? stopped) && operates && !isActive && (
        <Checkbox key={read.replaces} required label={`Replace revision ${read.replaces} all the same`} />
      )}
      {preview.reviewRequired && <ReviewNotice revision={read.rollback ? target : { ...target, hash: read.hash }} />}
      <Tried
        of={preview}
        actions={edits && <Opener label="Try…">{(close) => <TryRevision revision={target} onClose={close} />}</Opener>}
      />
      {preview.outdated && (
        <>
          <Outdated draft={{ agent: agent.name, number, hash: now.hash }} active={now.replaces} />
          <p>Activating it as it is may undo this:</p>
          <Diff changes={preview.undoes} />
          {operates && (
            <Checkbox key={read.replaces} required label={`Replace revision ${read.replaces} all the same`} />
          )}
        </>
      )}
      <Consequences agent={agent.name} preview={preview} rollsOut={manner.rollsOut} />
    </>
  );
  const besideChanges = (rest: ReactNode): ReactNode => (
    <>
      {read.rollback && <RollbackTargets agent={agent.name} chosen={number} onChoose={onChoose} />}
      <div className="activation">
        <div className="stack">
          {shown}
          {rest}
        </div>
        <div className="stack">
          <h3>Changes from revision {preview.replaces}</h3>
          <Changes of={preview} />
        </div>
      </div>
    </>
  );
  if (!operates)
    return (
      <div className="stack" tabIndex={0}>
        {besideChanges(<p className="hint">An operator can take it from here. Send them this page's address.</p>)}
      </div>
    );

  return (
    <DialogForm
      submit={
        read.rollback
          ? `Roll back to revision ${number}`
          : `${manner.rollsOut ? 'Roll out' : 'Activate'} revision ${number}`
      }
      blocked={loading || isUnsettled(manner) || isActive || moved || preview.reviewRequired || !!preview.trialRequired}
      change={change}
      onDone={done}
      onClose={onClose}
    >
      {besideChanges(
        read.rollback ? (
          <TextField name="reason" label="Reason" placeholder="Optional. It goes into the post-mortem." />
        ) : (
          <>
            {isDraft && <MannerChoice manner={manner} of="activation" back={read.replaces} />}
            <NoteFields suggested={preview} />
            <Acknowledgment tools={tools} />
          </>
        ),
      )}
    </DialogForm>
  );
}

/** Each follows the suggestion, which follows the draft and production, until the person types in it. */
function NoteFields({ suggested }: { suggested: Note }): ReactNode {
  const [typed, setTyped] = useState<Partial<Note>>({});
  const field = (name: keyof Note) => ({
    name,
    value: typed[name] ?? suggested[name],
    onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [name]: target.value }),
  });
  return (
    <>
      <TextField label="Name" {...field('name')} />
      <TextArea label="Description" rows={2} {...field('description')} />
    </>
  );
}

function Heading({ agent, target, replaces }: { agent: Agent; target: Revision; replaces: number }): ReactNode {
  return (
    <div className="row">
      <ModeBadge mode={agent.mode} />
      <span>
        Revision {replaces} → <b>Revision {target.number}</b> <span className="muted">{target.name}</span>
      </span>
    </div>
  );
}
