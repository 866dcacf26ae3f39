import { type ReactNode, useState } from 'react';
import type { Rollout } from '#libs/api/routes/releases/rollouts';
import { phaseText } from '#libs/wording/rollouts';
import { useRead } from '../../base/api/queries.js';
import { FormDialog, Opener } from '../../base/ui/dialog.js';
import { TextField } from '../../base/ui/fields.js';
import { announce } from '../../base/ui/toasts.js';
import { Consequences } from './consequences.js';

interface Asking {
  rollout: Rollout;
  onClose: () => void;
}

export function RolloutActions({ rollout }: { rollout: Rollout }): ReactNode {
  const { actions, phase, phases } = rollout;
  return (
    <>
      {actions.advance.allowed && phase < phases.length && (
        <Opener label="Advance…">{(close) => <Advancing rollout={rollout} onClose={close} />}</Opener>
      )}
      {actions.complete.allowed && (
        <Opener label="Complete…">{(close) => <Completing rollout={rollout} onClose={close} />}</Opener>
      )}
      {actions.stop.allowed && (
        <Opener label="Stop…" tone="danger">
          {(close) => <Stopping {...rollout} onClose={close} />}
        </Opener>
      )}
    </>
  );
}

function Advancing({ rollout, onClose }: Asking): ReactNode {
  // The phase that was seen is the one that ends, however many people press.
  const [{ agent, candidate: revision, phase, phases }] = useState(rollout);
  return (
    <FormDialog
      title={`Begin phase ${phase + 1} now?`}
      submit="Advance"
      change={(client) => client.advanceRollout({ agent, revision, phase })}
      onDone={({ percent }) => announce(`Revision ${revision} gets ${percent}% of runs`)}
      onClose={onClose}
    >
      <p>{rollout.verdict}</p>
      <p>
        Revision {revision} then gets {phaseText(phases[phase]!)}. The share never falls again.
      </p>
    </FormDialog>
  );
}

function Completing({ rollout: { agent, candidate: revision, verdict }, onClose }: Asking): ReactNode {
  const preview = useRead('previewActivation', { agent, revision }).data;
  return (
    <FormDialog
      title={`Activate revision ${revision} now?`}
      submit="Complete"
      change={(client) => client.completeRollout({ agent, revision })}
      onDone={() => announce(`Revision ${revision} is active`)}
      onClose={onClose}
    >
      <p>{verdict}</p>
      {preview && <Consequences agent={agent} preview={preview} />}
    </FormDialog>
  );
}

type StoppingProps = Pick<Rollout, 'agent' | 'candidate' | 'control'> & { onClose: () => void };

/** It names the candidate, so a second person's stop withdraws nothing more. */
export function Stopping({ onClose, ...seen }: StoppingProps): ReactNode {
  const [{ agent, candidate: revision, control }] = useState(seen);
  return (
    <FormDialog
      title={`Stop the rollout of revision ${revision}?`}
      submit="Stop the rollout"
      tone="danger"
      change={(client, entries) => client.stopRollout({ agent, revision, reason: entries.text('reason') })}
      onDone={() => announce(`The rollout is stopped, and revision ${control} stays active`)}
      onClose={onClose}
    >
      <p>Every new run then uses revision {control}. Runs in flight finish as begun.</p>
      <TextField name="reason" label="Reason" placeholder="Optional. It goes into the post-mortem." />
    </FormDialog>
  );
}
