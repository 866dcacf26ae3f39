import { Bot, Plus, SearchX } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link, useSearch } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import { useAll } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { agentAddress, useParameter } from '../../base/ui/addresses.js';
import { Badge, ModeBadge } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded, More } from '../../base/ui/loaded.js';
import { Rate } from '../../base/ui/rate.js';
import { Page } from '../../base/ui/section.js';
import { Segments } from '../../base/ui/segments.js';
import { Table } from '../../base/ui/table.js';
import { figure } from '../../base/ui/words.js';
import { CapabilityFilter, useCapability } from './capability-filter.js';
import { useConcerns } from './concerns.js';

const SHOWN_AT_ONCE = 50;

export function AgentList({ above }: { above: ReactNode }): ReactNode {
  const capability = useCapability();
  const isNarrowed = Object.values(capability).some(Boolean);
  const agents = useAll('listAgents', capability);
  // Today's figures and concerns say nothing of an earlier day.
  const figures = useAll('listActiveEvaluations', !capability.asOf && {}).data;
  const concernsOf = useConcerns();
  const [search, setSearch] = useParameter('search');
  const [show, setShow] = useParameter('show');
  const [pages, setPages] = useState({ of: '', count: 1 });
  const filters = useSearch();
  const shown = pages.of === filters ? pages.count : 1;
  const create = useMay('edit') && (
    <Link href="/new" className="button primary">
      <Plus /> New agent
    </Link>
  );

  function listOf(all: Agent[]): ReactNode {
    const figuresOf = new Map(figures?.map((each) => [each.agent, each]));
    const rows = all.map((agent) => {
      const own = figuresOf.get(agent.name);
      return { agent, figures: own, concerns: capability.asOf ? [] : concernsOf(agent, own) };
    });
    const wanting = rows.filter(({ concerns }) => concerns.length > 0);
    const matching = (show ? wanting : rows).filter(({ agent: { name, title } }) =>
      `${name} ${title ?? ''}`.toLowerCase().includes(search?.trim().toLowerCase() ?? ''),
    );
    const more = (): void => setPages({ of: filters, count: shown + 1 });
    return (
      <div className="stack">
        <div className="row">
          <input
            className="input"
            type="search"
            aria-label="Find an agent"
            placeholder="Find an agent"
            defaultValue={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          <Segments
            label="Show"
            value={show}
            onChange={setShow}
            options={[
              [undefined, `All · ${figure(rows.length)}`],
              ['attention', `Needs attention · ${figure(wanting.length)}`],
            ]}
          />
        </div>
        <Table
          label="Agents"
          rows={matching.slice(0, shown * SHOWN_AT_ONCE)}
          keyOf={({ agent }) => agent.name}
          empty={<Empty icon={SearchX} title={search || !show ? 'No agent matches' : 'Nothing needs attention'} />}
          columns={{
            Agent: ({ agent: { name, title, stagingOf } }) => (
              <>
                <Link href={agentAddress(name)} className="row-link">
                  {name}
                </Link>
                <p className="hint clip">{stagingOf ? `Staging copy of ${stagingOf}` : title}</p>
              </>
            ),
            Mode: ({ agent }) => <ModeBadge mode={agent.mode} />,
            Active: ({ agent }) => (
              <div>
                Revision {agent.activeRevision}
                {agent.candidateRevision && <p className="hint">Rolling out {agent.candidateRevision}</p>}
              </div>
            ),
            Runs: (row) => row.figures && figure(row.figures.runs),
            'Issue rate': (row) => row.figures && <Rate rate={row.figures.issueRate} interval={row.figures.interval} />,
            Attention: ({ concerns }) => (
              <div className="row">
                {concerns.map(({ text, hue, href }) => (
                  <Link key={text} href={href} className="badge-link">
                    <Badge hue={hue}>{text}</Badge>
                  </Link>
                ))}
              </div>
            ),
          }}
        />
        <More of={{ more: matching.length > shown * SHOWN_AT_ONCE ? more : undefined, loadingMore: false }} />
      </div>
    );
  }

  const none = (
    <div className="card">
      <Empty icon={Bot} title="No agents yet">
        Write one here, bring in a file with <code>revline push</code>, or look around after <code>revline demo</code>.
      </Empty>
    </div>
  );
  return (
    <Page title="Agents" actions={create}>
      {above}
      {(isNarrowed || !!agents.data?.length) && <CapabilityFilter />}
      <Loaded reading={agents}>{(all) => (all.length > 0 || isNarrowed ? listOf(all) : none)}</Loaded>
    </Page>
  );
}
