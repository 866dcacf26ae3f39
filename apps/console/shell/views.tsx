import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { AgentList } from '../agents/agent-list.js';
import { AgentPage } from '../agents/agent-page.js';
import { useMay } from '../api/session.js';
import { Approvals } from '../approvals/approvals.js';
import { NewAgent } from '../builder/new-agent.js';
import { Members } from '../members/members.js';
import { AllRuns } from '../runs/all-runs.js';
import { RunPage } from '../runs/run-page.js';
import { Empty } from '../ui/empty.js';

/** A new first segment also needs its line in apps/server/platform/http/console.ts. */
export function Views(): ReactNode {
  const [readsAgents, readsRuns] = [useMay('readAgents'), useMay('readRuns')];
  return (
    <Switch>
      <Route path="/">{!readsAgents && readsRuns ? <Redirect to="/runs" replace /> : <AgentList />}</Route>
      <Route path="/agents">
        <Redirect to="/" replace />
      </Route>
      <Route path="/new" component={NewAgent} />
      <Route path="/agents/:agent/*?">{({ agent }) => <AgentPage key={agent} name={agent} />}</Route>
      <Route path="/runs" component={AllRuns} />
      <Route path="/runs/:run">{({ run }) => <RunPage key={run} id={run} />}</Route>
      <Route path="/approvals" component={Approvals} />
      <Route path="/members" component={Members} />
      <Route>
        <title>Not found · Revline</title>
        <Empty icon={Compass} title="There is nothing at this address">
          <Link href="/">Go to the agents</Link>
        </Empty>
      </Route>
    </Switch>
  );
}
