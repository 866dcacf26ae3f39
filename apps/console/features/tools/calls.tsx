import type { ReactNode } from 'react';
import type { ToolCall } from '#libs/api/routes/tools/calls';
import { sentence } from '#libs/wording/words';
import { useMay } from '../../base/api/session.js';
import { Badge, Status } from '../../base/ui/badges.js';
import { Notice } from '../../base/ui/notice.js';
import { Time } from '../../base/ui/time.js';
import { Value, Withheld } from '../../base/ui/value.js';
import { Settling } from './settling.js';

function Handling({ call: { effect, status, reason } }: { call: ToolCall }): ReactNode {
  const kind = effect === 'read' ? 'read' : 'write';
  if (status === 'refused') return <Badge hue="danger">Refused: {sentence(reason ?? '').toLowerCase()}</Badge>;
  if (status === 'simulated' || status === 'replayed')
    return <span className="badge mode dry-run">{`${sentence(status)} ${kind}`}</span>;
  return (
    <>
      {kind === 'read' ? <Badge>Read</Badge> : <span className="badge mode live">Real write</span>}
      {status !== 'succeeded' && <Status of={status} />}
    </>
  );
}

export function Calls({ calls }: { calls: ToolCall[] }): ReactNode {
  const operates = useMay('operate');
  return (
    <ol className="card list">
      {calls.map((call) => (
        <li key={call.id} className="stack tight">
          <div className="row">
            <b className="mono">{call.tool ?? 'Erased'}</b>
            <Handling call={call} />
            <span className="grow" />
            <span className="hint">
              <Time at={call.calledAt} />
            </span>
          </div>
          {call.arguments ? <Value of={call.arguments} /> : <Withheld>Its arguments were erased.</Withheld>}
          {call.reply && (
            <details>
              <summary>Reply</summary>
              <Value of={call.reply} />
            </details>
          )}
          {call.status === 'unknown' && (
            <Notice tone="warning" actions={operates && <Settling call={call} />}>
              The connector did not say whether it made this call. Look in that system.
            </Notice>
          )}
        </li>
      ))}
    </ol>
  );
}
