import { FlaskConical } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from 'react';
import { useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import { sameValue } from '#libs/configuration/normalise';
import { problemOf } from '../../base/api/problems.js';
import { useMay, useSession } from '../../base/api/session.js';
import { revisionAddress, useParameter } from '../../base/ui/addresses.js';
import { RevisionBadge } from '../../base/ui/badges.js';
import { Action, Button } from '../../base/ui/button.js';
import { Confirmation } from '../../base/ui/confirmation.js';
import { Opener } from '../../base/ui/dialog.js';
import { Failure } from '../../base/ui/notice.js';
import { useUploading } from './knowledge.js';
import { TestDialog } from './test-dialog.js';
import type { Work } from './use-work.js';

interface ActionBarProps {
  agent: Agent;
  revision: Revision;
  work: Work;
  stale: boolean;
}

export function ActionBar({ agent, revision, work, stale }: ActionBarProps): ReactNode {
  const [edits, operates] = [useMay('edit'), useMay('operate')];
  const { connected } = useSession();
  const [, activate] = useParameter('activate');
  const { number, version, state, open: draft } = revision;
  useSaveShortcut(() => draft && work.unsaved && !work.saving && work.save());

  const error = (problemOf(work.refusal)?.code === 'stale-version' ? null : work.refusal) ?? work.unkept;
  const where = !work.unsent ? 'kept for you' : connected && !work.unkept ? 'keeping…' : 'kept in this browser';
  const status = !work.unsaved
    ? draft
      ? `Saved as version ${version}`
      : `Revision ${number} is frozen`
    : !draft
      ? `Revision ${number} is frozen, so this changes nothing yet. Go on in a draft?`
      : stale
        ? `Not saved: version ${version} came in between, and is shown above`
        : work.clash
          ? 'Not saved: your other window changed the same part, which is shown above'
          : `Unsaved edits, ${where}`;
  // One button that changes its job, so that the keyboard's focus stays on it from saving to activating.
  const next = work.unsaved
    ? draft && { label: 'Save', onClick: work.save }
    : draft
      ? { label: operates ? 'Activate…' : 'Preview', onClick: () => activate(number) }
      : state === 'inactive' && operates && { label: 'Roll back to this…', onClick: () => activate(number) };
  if (!edits && !next) return null;

  return (
    <div className="action-bar" role="region" aria-label="Actions">
      {error && <Failure error={error} />}
      <RevisionBadge of={revision} />
      <p role="status" className={work.unsaved ? 'state unsaved' : 'state'}>
        {status}
      </p>
      {work.unsaved && <Discard work={work} />}
      {work.unsaved && !draft && <IntoDraft revision={revision} work={work} />}
      {edits && !work.unsaved && !revision.abandoned && (
        <Opener
          eager
          label={
            <>
              <FlaskConical /> Test
            </>
          }
        >
          {(close) => <TestDialog agent={agent} revision={revision} onClose={close} />}
        </Opener>
      )}
      {next && (
        <Button tone="primary" busy={work.saving} onClick={next.onClick}>
          {next.label}
        </Button>
      )}
    </div>
  );
}

function useSaveShortcut(save: () => unknown): void {
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    save();
  });
  useEffect(() => {
    addEventListener('keydown', onKey);
    return () => removeEventListener('keydown', onKey);
  }, []);
}

export function Discard({ work }: { work: Pick<Work, 'discard'> }): ReactNode {
  return (
    <Confirmation verb="Discard" what="your edits" tone="quiet" change={work.discard}>
      What you have typed and not saved is thrown away.
    </Confirmation>
  );
}

function IntoDraft({ revision, work }: { revision: Revision; work: Work }): ReactNode {
  const { agent, number, version, config } = revision;
  const [, navigate] = useLocation();
  // The person may go on typing while the draft is made.
  const latest = useRef(work.config);
  useLayoutEffect(() => void (latest.current = work.config));
  return (
    <Action
      tone="primary"
      busy={useUploading()}
      change={async (client) => {
        // Edits that began before the last save stay stale in the draft, or saving them would undo it unseen.
        const draft = await client.forkRevision({ agent, from: number, fromVersion: work.baseVersion, keepBase: true });
        const into = { agent, revision: draft.number };
        if (config && work.baseVersion < version) await client.saveRevision({ ...into, config, ifMatch: '1' });
        let sent;
        do {
          sent = latest.current;
          await client.putEdits({ ...into, config: sent, baseVersion: 1 });
        } while (!sameValue(sent, latest.current));
        navigate(revisionAddress(agent, draft.number));
        await work.discard();
      }}
    >
      Continue in a draft
    </Action>
  );
}
