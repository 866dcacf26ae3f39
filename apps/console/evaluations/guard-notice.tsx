import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOptional } from '../api/queries.js';
import { useMay } from '../api/session.js';
import { Action } from '../ui/button.js';
import { Notice } from '../ui/notice.js';

export function GuardNotice({ agent }: { agent: string }): ReactNode {
  const guard = useOptional('getGuard', { agent }).data;
  const operates = useMay('operate');
  if (guard?.status !== 'watching' && guard?.status !== 'rolled-back') return null;
  const watching = guard.status === 'watching';
  const disarm = watching && operates && (
    <Action change={(client) => client.disarmGuard({ agent })} done="The guard is disarmed">
      Disarm
    </Action>
  );
  return (
    <Notice tone={watching ? 'info' : 'warning'} icon={ShieldCheck} actions={disarm}>
      <b>
        {watching ? 'A guard is watching' : 'A guard rolled back'} revision {guard.revision}.
      </b>{' '}
      {[guard.summary, ...(watching ? guard.warnings.map(({ detail }) => detail) : [])].join(' ')}
    </Notice>
  );
}
