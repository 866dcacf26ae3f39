import { Compass } from 'lucide-react';
import { lazy, type ReactNode, Suspense } from 'react';
import { Link, Redirect, Route, Switch } from 'wouter';
import { AgentList } from '../agents/agent-list.js';
import { useMay } from '../api/session.js';
import { Empty } from '../ui/empty.js';
import { Loading } from '../ui/loaded.js';

const AgentPage = lazy(() => import('../agents/agent-page.js'));
const NewAgent = lazy(() => import('../builder/new-agent.js'));
const AllRuns = lazy(() => import('../runs/all-runs.js'));
const RunPage = lazy(() => import('../runs/run-page.js'));
const Approvals = lazy(() => import('../approvals/approvals.js'));
const Members = lazy(() => import('../members/members.js'));

/** A new first segment also needs its line in apps/server/console/serve.ts. */
export function Views(): ReactNode {
  const [readsAgents, readsRuns] = [useMay('readAgents'), useMay('readRuns')];
  return (
    <Suspense fallback={<Loading />}>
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
    </Suspense>
  );
}
