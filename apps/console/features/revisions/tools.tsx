import type { ReactNode } from 'react';
import { isConnectorTool } from '#libs/configuration/names';
import { useAll } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Action } from '../../base/ui/button.js';
import { Chips, type Mark } from './chips.js';
import type { PartProps } from './part.js';

const UNKNOWN: Mark = { text: 'unknown', hue: 'danger' };
const UNENFORCED: Mark = { text: 'unenforced', hue: 'neutral' };

export function Tools({ config: { tools, gates }, revision, set, readOnly }: PartProps): ReactNode {
  const catalog = useAll('listTools', {}).data;
  function markOf(tool: string): Mark | undefined {
    if (!isConnectorTool(tool)) return UNENFORCED;
    const effect = catalog?.find(({ name }) => name === tool)?.effect;
    if (effect) return { text: effect, hue: effect === 'destructive' ? 'warning' : 'neutral' };
    const hasConnector = catalog?.some(({ name }) => name.split('.')[0] === tool.split('.')[0]);
    return catalog && (hasConnector || revision?.unknownTools.includes(tool) ? UNKNOWN : UNENFORCED);
  }
  return (
    <div className="card padded stack">
      <Chips
        name="config.tools"
        label="Tools"
        noun="a tool"
        hint="What its runs may call. An unknown tool is not in the catalog, and must go before a save."
        items={tools}
        suggestions={catalog?.map(({ name }) => name) ?? []}
        onChange={(next) => set({ tools: next })}
        {...{ markOf, readOnly }}
      />
      <Chips
        name="config.gates"
        label="Gates"
        noun="a gate"
        hint="Gates: tools whose every real call waits for a person's approval."
        items={gates}
        suggestions={tools?.filter(isConnectorTool) ?? []}
        onChange={(next) => set({ gates: next })}
        {...{ markOf, readOnly }}
      />
    </div>
  );
}

export function Queues({ config: { queues }, set, readOnly }: PartProps): ReactNode {
  const known = useAll('listQueues', {}).data?.map(({ name }) => name);
  const missing = (queues ?? []).filter((queue) => known && !known.includes(queue));
  const creates = useMay('createQueues');
  return (
    <div className="card padded stack">
      <Chips
        name="config.queues"
        label="Queues"
        noun="a queue"
        hint="The queues that this revision consumes. Activating it switches off a trigger on any other."
        items={queues}
        suggestions={known ?? []}
        markOf={(queue) => (missing.includes(queue) ? UNKNOWN : undefined)}
        readOnly={readOnly}
        onChange={(next) => set({ queues: next })}
      />
      {creates &&
        missing.map((name) => (
          <div key={name} className="row">
            <Action change={(client) => client.createQueue({ name })}>Create the queue {name}</Action>
          </div>
        ))}
    </div>
  );
}
