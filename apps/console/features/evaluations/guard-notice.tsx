import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOptional } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Action } from '../../base/ui/button.js';
import { Notice } from '../../base/ui/notice.js';

export function GuardNotice({ agent, active }: { agent: string; active: number }): ReactNode {
  const guard = useOptional('getGuard', { agent }).data;
  const operates = useMay('operate');
  const watching = guard?.status === 'watching';
  // A rollback is news until production moves on.
  if (!watching && (guard?.status !== 'rolled-back' || guard.against !== active)) return null;
  const disarm = watching && operates && (
    <Action change={(client) => client.disarmGuard({ agent })} done="The guard is disarmed">
      Disarm
    </Action>
  );
  return (
    <Notice tone={watching ? 'info' : 'warning'} icon={ShieldCheck} actions={disarm}>
      {watching && <b>A guard is watching revision {guard.revision}. </b>}
      {[guard.summary, ...(watching ? guard.warnings.map(({ detail }) => detail) : [])].join(' ')}
    </Notice>
  );
}
