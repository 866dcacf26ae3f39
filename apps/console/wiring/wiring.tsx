import type { ReactNode } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import { Schedules } from './schedules.js';
import { Settings } from './settings.js';
import { StagingCopies } from './staging-copies.js';
import { Triggers } from './triggers.js';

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
