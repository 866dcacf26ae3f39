import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Revision } from '#libs/api/routes/revisions/revisions';
import type { TriedBefore } from '#libs/api/routes/trials';
import { trialText } from '#libs/wording/trials';
import { useNaming } from '../../base/api/people.js';
import { trialAddress } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Notice } from '../../base/ui/notice.js';
import { StartTrial } from './start.js';

/** Every trial of what is about to be released, and why the policy holds it back if it does. */
export function Tried({ of, actions }: { of: TriedBefore; actions?: ReactNode }): ReactNode {
  const named = useNaming();
  return (
    <>
      {of.trialRequired && (
        <Notice tone="warning" actions={actions}>
          This workspace requires a trial that passed. {of.trialRequired}
        </Notice>
      )}
      {of.trials.length > 0 && (
        <ul className="stack tight" aria-label="Trials">
          {of.trials.map((trial) => (
            <li key={trial.id}>
              <Status of={trial.verdict ?? 'running'} />{' '}
              <Link href={trialAddress(trial.agent, trial.id)}>Trial of {trialText(trial, named)}</Link>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

export function TryRevision({ revision, onClose }: { revision: Revision; onClose: () => void }): ReactNode {
  const { agent, number, hash, unenforced } = revision;
  return (
    <StartTrial
      {...{ agent, unenforced, onClose }}
      what={`revision ${number}`}
      start={(client, sources) => client.startTrial({ agent, revision: number, hash, ...sources })}
    />
  );
}
