import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { sentence } from '#libs/wording/words';
import { useChange, usePages } from '../../base/api/queries.js';
import { runAddress, useParameter } from '../../base/ui/addresses.js';
import { Badge, Status } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { Segments } from '../../base/ui/segments.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { announceFailure } from '../../base/ui/toasts.js';
import { duration, shortId } from '../../base/ui/words.js';
import { LabelLinks, labelsOf } from './labels.js';
import { type Filters, RunFilters, useFilters } from './run-filters.js';
import { VerdictBadge, WhyUnjudged } from './verdicts.js';
import './runs.css';

const ORIGINS: Record<NonNullable<Filters['group']>, string> = {
  production:
    'Schedules, triggers and the API start them, and a worker carries them out. Or your own application reports them.',
  test: "Start one with Test, in an agent's builder.",
  internal: "These are Revline's own work, such as revising an agent from a run.",
};

export function RunList({ agent, actions }: { agent?: string; actions?: ReactNode }): ReactNode {
  const { group = 'production', ...filters } = useFilters(agent);
  const [, setGroup] = useParameter('group');
  const runs = usePages('listRuns', { ...filters, group, order: 'desc', limit: 30 });
  const isNarrowed = Object.values(filters).filter(Boolean).length > (agent ? 1 : 0);
  const unjudged = String(filters.evaluated) === 'false';
  return (
    <div className="stack">
      <div className="row">
        <Segments
          label="Group"
          value={group}
          onChange={setGroup}
          options={[
            ['production', 'Production'],
            ['test', 'Tests'],
            ['internal', 'Internal'],
          ]}
        />
        <span className="grow" />
        <GoToRun />
        {actions}
      </div>
      <RunFilters filters={filters} choosesAgent={!agent} />
      <LoadedTable
        label="Runs"
        reading={runs}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={Activity} title={isNarrowed ? 'No run matches' : `No ${group} runs yet`}>
            {!isNarrowed && ORIGINS[group]}
          </Empty>
        }
        columns={{
          Run: (run) => (
            <div className="row">
              <Link href={runAddress(run.id)} className="row-link mono">
                {shortId(run.id)}
              </Link>
              <Status of={run.status} />
              {run.stale && <Badge hue="warning">Stale</Badge>}
              {run.arm === 'candidate' && <Status of="candidate" />}
              {run.counted === false && <Badge>Not counted</Badge>}
              <VerdictBadge run={run} />
            </div>
          ),
          Why: unjudged && (({ id }) => <WhyUnjudged run={id} />),
          Agent: !agent && ((run) => run.agent),
          Revision: (run) => run.revision,
          Mode: group !== 'internal' && (({ mode, writes }) => sentence(writes === 'supervised' ? writes : mode)),
          Source:
            group === 'production' && !unjudged && (({ source }) => (source === 'api' ? 'API' : sentence(source))),
          Labels:
            !unjudged && !!runs.data?.some((run) => labelsOf(run).length > 0) && ((run) => <LabelLinks run={run} />),
          Input: ({ input }) =>
            input !== null && <code className="excerpt clip">{JSON.stringify(input).slice(0, 100)}</code>,
          Requested: ({ requestedAt }) => <Time at={requestedAt} />,
          Took: !unjudged && (({ durationSeconds: seconds }) => seconds !== null && duration(seconds)),
        }}
      />
    </div>
  );
}

function GoToRun(): ReactNode {
  const [, navigate] = useLocation();
  const { mutate } = useChange(
    (client, run: string) => client.getRun({ run }),
    ({ id }) => navigate(runAddress(id)),
  );
  return (
    <input
      className="input"
      type="search"
      size={18}
      aria-label="Open a run by its id"
      placeholder="Open a run by its id"
      onKeyDown={({ key, currentTarget: { value } }) => {
        if (key === 'Enter' && value.trim()) mutate(value.trim(), { onError: announceFailure });
      }}
    />
  );
}
