import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { useOptional } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Action } from '../../base/ui/button.js';
import { Notice } from '../../base/ui/notice.js';

export function GuardNotice({ agent }: { agent: string }): ReactNode {
  const guard = useOptional('getGuard', { agent }).data;
  const operates = useMay('operate');
  const watching = guard?.status === 'watching';
  if (!watching && !guard?.needsAttention) return null;
  const action = !watching ? (
    <Dismissal agent={agent} revision={guard.revision} />
  ) : (
    <Action change={(client) => client.disarmGuard({ agent })} done="The guard is disarmed">
      Disarm
    </Action>
  );
  return (
    <Notice tone={watching ? 'info' : 'warning'} icon={ShieldCheck} actions={operates && action}>
      {watching && <b>A guard is watching revision {guard.revision}. </b>}
      {[guard.summary, ...(watching ? guard.warnings.map(({ detail }) => detail) : [])].join(' ')}
    </Notice>
  );
}

export function Dismissal(guard: { agent: string; revision: number }): ReactNode {
  return (
    <Action change={(client) => client.dismissGuard(guard)} done="It is off the list, and stays in history">
      Dismiss
    </Action>
  );
}
