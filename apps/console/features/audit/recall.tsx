import { ListChecks } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { RecalledRun, RecalledWrite } from '#libs/api/routes/audit/recall';
import { isFiltered, recallWords } from '#libs/wording/recall';
import { sentence } from '#libs/wording/words';
import { usePages, useRead } from '../../base/api/queries.js';
import { runAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Badge, Status } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { Select, TextField } from '../../base/ui/fields.js';
import { Section } from '../../base/ui/section.js';
import { LoadedTable } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { TimeField } from '../../base/ui/time-field.js';
import { shortId } from '../../base/ui/words.js';
import { RevisionChoice } from './revision-choice.js';

const ISSUES = ['any', 'none', 'critical', 'medium', 'low'] as const;

export function Recall({ agent }: { agent: string }): ReactNode {
  const [chosen] = useParameter('revision');
  const [since, setSince] = useParameter('since');
  const [until, setUntil] = useParameter('until');
  const [tool, setTool] = useParameter('tool');
  const [wanted, setIssues] = useParameter('issues');
  const issues = ISSUES.find((each) => each === wanted);
  const aftermath = useRead('getAftermath', { agent }).data;
  const active = useRead('getAgent', { agent }).data?.activeRevision;
  const revision = wholeNumberIn(chosen) ?? (aftermath && (aftermath.withdrawn?.revision ?? active));
  const filters = { since, until, tool, issues };
  const runs = usePages('getRecall', revision !== undefined && { agent, revision, ...filters, limit: 50 });
  const totals = runs.first?.totals;
  return (
    <div className="stack loose">
      <div className="row window">
        <RevisionChoice agent={agent} shown={revision} />
        <TimeField label="From" day="start" value={since} onChange={setSince} />
        <TimeField label="To" day="end" value={until} onChange={setUntil} />
        <TextField
          key={tool}
          label="Tool"
          defaultValue={tool}
          onBlur={({ target }) => setTool(target.value.trim())}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && setTool(currentTarget.value.trim())}
        />
        <Select label="Issues" value={issues ?? ''} onChange={({ target }) => setIssues(target.value)}>
          <option value="">All runs</option>
          {ISSUES.map((each) => (
            <option key={each} value={each}>
              {sentence(each)}
            </option>
          ))}
        </Select>
      </div>
      <Section
        title="Whom it touched"
        about={revision !== undefined && totals && recallWords(revision, totals, filters)}
      >
        <LoadedTable
          label="Recall list"
          reading={runs}
          keyOf={({ run }) => run}
          empty={<Empty icon={ListChecks} title={runs.more ? 'No match so far' : 'No run matches'} />}
          columns={{
            Run: (run) => <RunCell run={run} />,
            Started: ({ startedAt }) => <Time at={startedAt} />,
            User: ({ user }) => <span className="wraps">{user}</span>,
            Conversation: ({ conversation }) => <span className="wraps">{conversation}</span>,
            Issues: ({ issues: missed }) => missed && sentence(missed.join(', ') || 'none'),
            Writes: ({ writes }) => writes.map((write, index) => <Write key={index} write={write} />),
          }}
        />
        {revision !== undefined && (
          <p className="hint">
            For a spreadsheet: <code>{`revline recall ${agent} ${revision} --csv`}</code>
            {isFiltered(filters) && ', which takes these filters too.'}
          </p>
        )}
      </Section>
    </div>
  );
}

function RunCell({ run }: { run: RecalledRun }): ReactNode {
  return (
    <div className="row">
      <Link href={runAddress(run.run)} className="row-link mono">
        {shortId(run.run)}
      </Link>
      <Status of={run.status} />
      {run.stale && <Badge hue="warning">Stale</Badge>}
      {run.unread && <Badge hue="warning">May have more writes</Badge>}
      {run.erased && <Badge>Erased</Badge>}
    </div>
  );
}

function Write({ write }: { write: RecalledWrite }): ReactNode {
  return (
    <div>
      <div className="row">
        <b className="mono wraps">{write.tool ?? 'Erased'}</b>
        {write.status !== 'succeeded' && <Status of={write.status} />}
        {write.source === 'transcript' && <Badge>Transcript only</Badge>}
      </div>
      {write.arguments !== null && (
        <code className="excerpt clip">{JSON.stringify(write.arguments).slice(0, 200)}</code>
      )}
    </div>
  );
}
