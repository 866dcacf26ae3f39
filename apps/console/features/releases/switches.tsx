import { Ellipsis, FlaskConical, OctagonX, Pause, Play, Rocket, Undo2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import { useChange, useOptional } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { useParameter } from '../../base/ui/addresses.js';
import { Action, Button } from '../../base/ui/button.js';
import { FormDialog } from '../../base/ui/dialog.js';
import { Menu, MenuItem } from '../../base/ui/menu.js';
import { announce, announceFailure } from '../../base/ui/toasts.js';
import { Unenforced } from '../agents/agent-notices.js';
import { Deployment } from './deployment.js';
import { Promotion } from './promotion.js';
import { Stopping } from './rollout-actions.js';

/** The controls of production, which stand over every view of an agent. */
export function Switches({ agent }: { agent: Agent }): ReactNode {
  const { name, mode, paused, stagingOf, candidateRevision } = agent;
  const operates = useMay('operate');
  const knownGood = useOptional('getKnownGood', operates && { agent: name }).data;
  const [, activate] = useParameter('activate');
  const [asking, ask] = useState<'promote' | 'dry-run' | 'stop' | 'deploy'>();
  const [stopping, setStopping] = useState<number>();
  const close = (): void => ask(undefined);
  const pause = useChange(
    (client) => client.pauseAgent({ agent: name }),
    () => announce(`${name} is paused`),
  );
  if (!operates) return null;

  return (
    <div className="row">
      {paused && (
        <Action change={(client) => client.resumeAgent({ agent: name })} done={`${name} is running again`}>
          <Play /> Resume
        </Action>
      )}
      {(candidateRevision ?? knownGood) && (
        <Button onClick={() => (candidateRevision ? setStopping(candidateRevision) : activate(knownGood?.number))}>
          <Undo2 /> Roll back
        </Button>
      )}
      {stagingOf && <Button onClick={() => ask('deploy')}>Deploy to {stagingOf}</Button>}
      <Button onClick={() => ask(mode === 'live' ? 'dry-run' : 'promote')}>
        {mode === 'live' ? <FlaskConical /> : <Rocket />} {mode === 'live' ? 'Return to dry run' : 'Promote'}
      </Button>
      <Menu label="Pause or stop" className="icon" trigger={<Ellipsis />}>
        {!paused && (
          <MenuItem onClick={() => pause.mutate(undefined, { onError: announceFailure })}>
            <Pause /> Pause
          </MenuItem>
        )}
        <MenuItem onClick={() => ask('stop')}>
          <OctagonX /> <span className="ink-danger">Stop everything…</span>
        </MenuItem>
      </Menu>

      {stopping && (
        <Stopping
          agent={name}
          candidate={stopping}
          control={agent.activeRevision}
          onClose={() => setStopping(undefined)}
        />
      )}
      {asking === 'promote' && <Promotion agent={agent} onClose={close} />}
      {asking === 'deploy' && stagingOf && <Deployment copy={agent} production={stagingOf} onClose={close} />}
      {asking === 'dry-run' && (
        <FormDialog
          title={`Return ${name} to dry run?`}
          submit="Return to dry run"
          change={(client) => client.returnToDryRun({ agent: name })}
          onDone={() => announce(`${name} is in dry run`)}
          onClose={close}
        >
          <p>Its writes are simulated from this moment, in runs that are in flight too. Reads stay real.</p>
          {agent.unenforced.length > 0 && <Unenforced tools={agent.unenforced} />}
        </FormDialog>
      )}
      {asking === 'stop' && (
        <FormDialog
          title={`Stop ${name}?`}
          submit="Stop"
          tone="danger"
          change={(client) => client.stopAgent({ agent: name })}
          onDone={() => announce(`${name} is stopped`)}
          onClose={close}
        >
          <p>
            This pauses the agent, interrupts every run in flight, voids their approvals and holds their cases for a
            person to reopen.
          </p>
        </FormDialog>
      )}
    </div>
  );
}
