import { Layers, ZapOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { useAll } from '../../base/api/queries.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { Notice } from '../../base/ui/notice.js';

/** What somebody who looks at any of an agent's views must not miss. */
export function AgentNotices({ agent: { name, mode, unenforced, stagingOf } }: { agent: Agent }): ReactNode {
  const [path] = useLocation();
  const triggers = useAll('listTriggers', { agent: name }).data;
  const orphaned = triggers?.find(({ disabled }) => disabled?.reason === 'queue-not-consumed');
  const notices = [
    stagingOf && (
      <Notice key="staging" icon={Layers}>
        This is a staging copy of <Link href={agentAddress(stagingOf)}>{stagingOf}</Link>. Its schedules never fire, and
        it takes no cases.
      </Notice>
    ),
    orphaned && path.split('/')[3] !== 'wiring' && (
      <Notice key="trigger" tone="warning" icon={ZapOff}>
        This agent takes no cases from <b>{orphaned.queue}</b>: activating revision {orphaned.disabled?.revision}{' '}
        switched its trigger off. <Link href={agentAddress(name, '/wiring')}>See the trigger</Link>
      </Notice>
    ),
    mode === 'dry-run' && unenforced.length > 0 && <Unenforced key="unenforced" tools={unenforced} />,
  ].filter(Boolean);
  return notices.length > 0 && <div className="stack tight">{notices}</div>;
}

export function Unenforced({ tools }: { tools: string[] }): ReactNode {
  return (
    <Notice tone="info">
      Dry run is <b>unenforced</b> for <code>{tools.join(', ')}</code>, which the worker calls itself, past the gateway.
    </Notice>
  );
}
