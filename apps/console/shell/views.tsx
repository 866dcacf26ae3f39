import { Compass } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { useMay } from '../base/api/session.js';
import { Empty } from '../base/ui/empty.js';
import { later } from '../base/ui/later.js';
import { Members } from '../features/access/members.js';
import { AgentList } from '../features/agents/agent-list.js';
import { Witnesses } from '../features/audit/witnesses.js';
import { Attention } from '../features/notices/attention.js';
import { Subscriptions } from '../features/notices/subscriptions.js';
import { AllRuns } from '../features/runs/all-runs.js';
import { RunPage } from '../features/runs/run-page.js';
import { Approvals } from '../features/tools/approvals.js';

const AgentPage = later(() => import('./agent-page.js'), /^\/agents\/./);
const NewAgent = later(() => import('../features/revisions/new-agent.js'), /^\/new$/);

/** A new first segment also needs its line in apps/server/platform/http/console.ts. */
export function Views(): ReactNode {
  const [readsAgents, readsRuns] = [useMay('readAgents'), useMay('readRuns')];
  return (
    <Switch>
      <Route path="/">
        {!readsAgents && readsRuns ? <Redirect to="/runs" replace /> : <AgentList above={<Attention />} />}
      </Route>
      <Route path="/agents">
        <Redirect to="/" replace />
      </Route>
      <Route path="/new" component={NewAgent} />
      <Route path="/agents/:agent/*?">{({ agent }) => <AgentPage key={agent} name={agent} />}</Route>
      <Route path="/runs" component={AllRuns} />
      <Route path="/runs/:run">{({ run }) => <RunPage key={run} id={run} />}</Route>
      <Route path="/approvals" component={Approvals} />
      <Route path="/notices" component={Subscriptions} />
      <Route path="/members" component={Members} />
      <Route path="/witnesses" component={Witnesses} />
      <Route>
        <title>Not found · Revline</title>
        <Empty icon={Compass} title="There is nothing at this address">
          <Link href="/">Go to the agents</Link>
        </Empty>
      </Route>
    </Switch>
  );
}
