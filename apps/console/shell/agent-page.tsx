import type { ReactNode } from 'react';
import { Link, Redirect, Route, Switch, useLocation } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { sentence } from '#libs/wording/words';
import { useRead } from '../base/api/queries.js';
import { agentAddress, wholeNumberIn } from '../base/ui/addresses.js';
import { Badge, ModeBadge } from '../base/ui/badges.js';
import { Boundary } from '../base/ui/boundary.js';
import { Loaded } from '../base/ui/loaded.js';
import { NavLink } from '../base/ui/nav-link.js';
import { AgentNotices } from '../features/agents/agent-notices.js';
import { Aftermath } from '../features/audit/aftermath.js';
import { History } from '../features/audit/history.js';
import { Evaluations } from '../features/evaluations/evaluations.js';
import { Proposals } from '../features/proposals/proposals.js';
import { Activation } from '../features/releases/activation.js';
import { RolloutView } from '../features/releases/rollout.js';
import { Switches } from '../features/releases/switches.js';
import { Builder } from '../features/revisions/builder.js';
import { AgentRuns } from '../features/runs/agent-runs.js';
import { Trials } from './trials.js';
import { Wiring } from './wiring.js';

const VIEWS = {
  wiring: Wiring,
  evaluations: Evaluations,
  trials: Trials,
  rollout: RolloutView,
  runs: AgentRuns,
  proposals: Proposals,
  history: History,
};

export default function AgentPage({ name }: { name: string }): ReactNode {
  const [path] = useLocation();
  const view = Object.keys(VIEWS).find((each) => each === path.split('/')[3]);
  return (
    <Loaded reading={useRead('getAgent', { agent: name })}>
      {(agent) => (
        <>
          <title>{`${sentence(view ?? 'builder')} · ${agent.name} · Revline`}</title>
          <Head agent={agent} inBuilder={!view} />
          <div className="page stack loose">
            <AgentNotices agent={agent} />
            <Aftermath agent={agent.name} />
            <Boundary key={view}>
              <AgentViews agent={agent} />
            </Boundary>
          </div>
          <Activation agent={agent} />
        </>
      )}
    </Loaded>
  );
}

function Head({ agent, inBuilder }: { agent: Agent; inBuilder: boolean }): ReactNode {
  return (
    <div className="agent-head">
      <div className="page stack">
        <div className="row">
          <div className="agent-title stack tight">
            <h1>{agent.name}</h1>
            <div className="row" role="status" aria-label="In production">
              <ModeBadge mode={agent.mode} />
              <Badge hue="good">Revision {agent.activeRevision} active</Badge>
              {agent.candidateRevision && (
                <Link href={agentAddress(agent.name, '/rollout')} className="badge-link">
                  <Badge hue="info">Revision {agent.candidateRevision} rolling out</Badge>
                </Link>
              )}
              {agent.paused && <Badge hue="warning">Paused</Badge>}
              <span className="muted clip">{agent.title}</span>
            </div>
          </div>
          <Switches agent={agent} />
        </div>
        <nav className="tabs" aria-label="Agent">
          <NavLink href={agentAddress(agent.name)} current={inBuilder}>
            Builder
          </NavLink>
          {Object.keys(VIEWS).map((view) => (
            <NavLink key={view} href={agentAddress(agent.name, `/${view}`)}>
              {sentence(view)}
            </NavLink>
          ))}
        </nav>
      </div>
    </div>
  );
}

function AgentViews({ agent }: { agent: Agent }): ReactNode {
  return (
    <Switch>
      <Route path="/agents/:agent">
        <Builder agent={agent} />
      </Route>
      <Route path="/agents/:agent/revisions/:number">
        {({ number }) => <Builder agent={agent} number={wholeNumberIn(number)} />}
      </Route>
      {Object.entries(VIEWS).map(([view, View]) => (
        <Route key={view} path={`/agents/:agent/${view}/*?`}>
          <View agent={agent} />
        </Route>
      ))}
      <Redirect to={agentAddress(agent.name)} replace />
    </Switch>
  );
}
