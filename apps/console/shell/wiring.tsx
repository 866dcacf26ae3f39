import type { ReactNode } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import { Settings } from '../features/agents/settings.js';
import { StagingCopies } from '../features/releases/staging-copies.js';
import { Schedules } from '../features/scheduling/schedules.js';
import { Triggers } from '../features/scheduling/triggers.js';

export function Wiring({ agent }: { agent: Agent }): ReactNode {
  return (
    <div className="with-aside">
      <div className="stack loose">
        <Triggers agent={agent} />
        <Schedules agent={agent} />
        {!agent.stagingOf && <StagingCopies agent={agent.name} />}
      </div>
      <Settings agent={agent} />
    </div>
  );
}
