import { Activity } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Run } from '#libs/api/routes/runs';
import type { RunStatus } from '#libs/domain/runs/events';
import { sentence } from '#libs/wording/words';
import { type Input, usePages, useRead } from '../../base/api/queries.js';
import { runAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Badge, Status } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { Segments } from '../../base/ui/segments.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { duration, shortId } from '../../base/ui/words.js';

type Group = NonNullable<Input<'listRuns'>['group']>;

const PAGE = 30;
const STATUSES: RunStatus[] = [
  'queued',
  'running',
  'awaiting-approval',
  'completed',
  'failed',
  'interrupted',
  'expired',
];
const ORIGINS: Record<Group, string> = {
  production: 'Schedules, triggers and the API start them, and a worker carries them out.',
  test: "Start one with Test, in an agent's builder.",
  internal: "These are Revline's own work, such as revising an agent from a run.",
};

export function RunList({ agent, actions }: { agent?: string; actions?: ReactNode }): ReactNode {
  const [group = 'production', setGroup] = useParameter('group') as [Group | undefined, (group: Group) => void];
  const [status, setStatus] = useParameter('status');
  const [revision, setRevision] = useParameter('revision');
  const filters = { agent, group, status: status as RunStatus | undefined, revision: wholeNumberIn(revision) };
  const runs = usePages('listRuns', { ...filters, order: 'desc', limit: PAGE });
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
        <select
          className="input"
          aria-label="Status"
          value={status ?? ''}
          onChange={({ target }) => setStatus(target.value)}
        >
          <option value="">Any status</option>
          {STATUSES.map((each) => (
            <option key={each} value={each}>
              {sentence(each)}
            </option>
          ))}
        </select>
        {agent && (
          <input
            className="input"
            inputMode="numeric"
            size={11}
            aria-label="Revision"
            placeholder="Any revision"
            defaultValue={revision}
            onChange={({ target }) => setRevision(target.value)}
          />
        )}
        <span className="grow" />
        {actions}
      </div>
      <LoadedTable
        label="Runs"
        reading={runs}
        keyOf={({ id }) => id}
        empty={
          <Empty icon={Activity} title={(status ?? revision) ? 'No run matches' : `No ${group} runs yet`}>
            {ORIGINS[group]}
          </Empty>
        }
        columns={{
          Run: (run) => (
            <div className="row">
              <Link href={runAddress(run.id)} className="row-link mono">
                {shortId(run.id)}
              </Link>
              <Status of={run.status} />
              <IssueMark run={run} rows={runs.data ?? []} />
            </div>
          ),
          Agent: !agent && ((run) => run.agent),
          Revision: (run) => run.revision,
          Mode: group !== 'internal' && (({ mode, writes }) => sentence(writes === 'supervised' ? writes : mode)),
          Source: group === 'production' && (({ source }) => (source === 'api' ? 'API' : sentence(source))),
          Input: ({ input }) =>
            input !== null && <code className="excerpt clip">{JSON.stringify(input).slice(0, 100)}</code>,
          Requested: ({ requestedAt }) => <Time at={requestedAt} />,
          Took: ({ durationSeconds: seconds }) => seconds !== null && duration(seconds),
        }}
      />
    </div>
  );
}

/** The rows of a page ask the same question, so it is sent once. */
function IssueMark({ run, rows }: { run: Run; rows: Run[] }): ReactNode {
  const start = Math.floor(rows.indexOf(run) / PAGE) * PAGE;
  const among = rows
    .slice(start, start + PAGE)
    .map(({ id }) => id)
    .join();
  const found = useRead('findRunsWithIssues', { among }, { keep: true }).data?.items.includes(run.id);
  return found && <Badge hue="danger">Issues</Badge>;
}
