import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { LIMITS } from '#libs/configuration/limits';
import { sentence } from '#libs/wording/words';
import { type Input, useAll, useOptional } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Button } from '../../base/ui/button.js';
import { Select, TextField } from '../../base/ui/fields.js';
import { localTime } from '../../base/ui/time.js';
import { TimeField } from '../../base/ui/time-field.js';

export type Filters = Input<'listRuns'>;

/** They go to the API as they stand in the address, and it says what is wrong with one. */
const AS_TEXT = [
  'agent',
  'group',
  'status',
  'mode',
  'issues',
  'evaluated',
  'criterion',
  'tool',
  'case',
  'conversation',
  'user',
  'tag',
  'traceId',
  'since',
  'until',
  'endedSince',
  'endedUntil',
];

const STATUSES = [
  'queued',
  'running',
  'awaiting-approval',
  'completed',
  'failed',
  'completed-or-failed',
  'interrupted',
  'expired',
];

/** A choice of `issues`, or else of `evaluated`. */
const VERDICTS = {
  any: 'With issues',
  critical: 'With critical issues',
  medium: 'With medium issues',
  low: 'With low issues',
  none: 'Without issues',
  true: 'Judged',
  false: 'Unjudged',
};

export function useFilters(ofPage: string | undefined): Filters {
  const [address] = useSearchParams();
  const given = Object.fromEntries([...address].filter(([name, value]) => AS_TEXT.includes(name) && value)) as Filters;
  const agent = ofPage ?? given.agent;
  // Each agent numbers its own revisions, so a number alone means nothing.
  const revision = agent ? wholeNumberIn(address.get('revision') ?? undefined) : undefined;
  return { ...given, agent, revision };
}

export function RunFilters({ filters, choosesAgent }: { filters: Filters; choosesAgent: boolean }): ReactNode {
  const [revision, setRevision] = useParameter('revision');
  const [, setIssues] = useParameter('issues');
  function chooseVerdict(value: string): void {
    if (value === 'true' || value === 'false') setIssues(undefined, { evaluated: value, criterion: undefined });
    else setIssues(value, { evaluated: undefined });
  }
  return (
    <div className="stack tight" role="group" aria-label="Filters">
      <div className="columns filters">
        {choosesAgent && <AgentFilter />}
        {filters.agent && (
          <TextField
            label="Revision"
            inputMode="numeric"
            placeholder="Any"
            value={revision ?? ''}
            onChange={({ target }) => setRevision(target.value.replace(/\D|^0+/g, ''))}
          />
        )}
        <Choice name="status" options={STATUSES} />
        <Select
          label="Verdict"
          value={String(filters.issues ?? filters.evaluated ?? '')}
          onChange={({ target }) => chooseVerdict(target.value)}
        >
          <option value="">Any</option>
          {Object.entries(VERDICTS).map(([value, label]) => (
            <option key={value} value={value}>
              {label}
            </option>
          ))}
        </Select>
        <Choice name="mode" options={['live', 'dry-run']} />
        <Label name="conversation" />
        <Label name="user" />
        <Label name="tag" />
        <Bound name="since" label="From" day="start" />
        <Bound name="until" label="To" day="end" />
      </div>
      <ul className="row">
        <Narrowing name="criterion">{(ids) => <Missed ids={ids.split(',')} {...filters} />}</Narrowing>
        <Narrowing name="endedSince">{(time) => `Ended since ${readable(time)}`}</Narrowing>
        <Narrowing name="endedUntil">{(time) => `Ended by ${readable(time)}`}</Narrowing>
        <Narrowing name="tool">{(tool) => `Called ${tool}`}</Narrowing>
        <Narrowing name="case">{(id) => `Of case ${id}`}</Narrowing>
        <Narrowing name="traceId">{(id) => `Of trace ${id}`}</Narrowing>
      </ul>
    </div>
  );
}

const readable = (time: string): string => (Date.parse(time) ? localTime(time) : time);

/** Whoever may not read agents types the name. */
function AgentFilter(): ReactNode {
  const [agent = '', setAgent] = useParameter('agent');
  const readsAgents = useMay('readAgents');
  const names = useAll('listAgents', readsAgents && {}).data?.map(({ name }) => name) ?? [];
  const bound = {
    label: 'Agent',
    value: agent,
    onChange: ({ target }: { target: { value: string } }) =>
      setAgent(target.value, { revision: undefined, criterion: undefined }),
  };
  if (!readsAgents) return <TextField {...bound} placeholder="Any" />;
  return (
    <Select {...bound}>
      {[...new Set(['', ...names, agent])].map((name) => (
        <option key={name} value={name}>
          {name || 'Any'}
        </option>
      ))}
    </Select>
  );
}

function Choice({ name, options }: { name: string; options: string[] }): ReactNode {
  const [value = '', set] = useParameter(name);
  return (
    <Select label={sentence(name)} value={value} onChange={({ target }) => set(target.value)}>
      <option value="">Any</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {sentence(option)}
        </option>
      ))}
    </Select>
  );
}

function Label({ name }: { name: string }): ReactNode {
  const [value = '', set] = useParameter(name);
  return (
    <TextField
      label={sentence(name)}
      placeholder="Any"
      maxLength={LIMITS.itemNameLength}
      value={value}
      onChange={({ target }) => set(target.value)}
    />
  );
}

function Bound({ name, ...field }: { name: string; label: string; day: 'start' | 'end' }): ReactNode {
  const [value, set] = useParameter(name);
  return <TimeField {...field} value={value} onChange={set} />;
}

/** A filter that a link brought along. It has no field, and can only be removed. */
function Narrowing({ name, children }: { name: string; children: (value: string) => ReactNode }): ReactNode {
  const [value, set] = useParameter(name);
  return (
    value && (
      <li className="chip hue-info">
        <span id={`filter-${name}`}>{children(value)}</span>
        <Button
          tone="quiet"
          className="icon"
          aria-label="Remove this filter"
          aria-describedby={`filter-${name}`}
          onClick={() => set(undefined)}
        >
          <X />
        </Button>
      </li>
    )
  );
}

function Missed({ ids, agent, revision }: Filters & { ids: string[] }): ReactNode {
  const known = useMay('readAgents') && !!agent && !!revision && { agent, revision };
  const criteria = useOptional('getEvaluations', known).data?.criteria;
  if (ids.length > 1) return `Missed any of ${ids.length} criteria`;
  return `Missed “${criteria?.find(({ id }) => id === ids[0])?.text ?? ids[0]}”`;
}
