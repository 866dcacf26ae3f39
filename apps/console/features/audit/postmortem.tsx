import { Download, FileClock } from 'lucide-react';
import { createElement, type ReactNode } from 'react';
import { Link } from 'wouter';
import type { Change, Period, Postmortem as Report } from '#libs/api/routes/audit/postmortem';
import { type Shape, svgChart } from '#libs/wording/rate-chart';
import { sentence } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { agentAddress, runAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Badge } from '../../base/ui/badges.js';
import { Action } from '../../base/ui/button.js';
import { Changes } from '../../base/ui/difference.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Rate } from '../../base/ui/rate.js';
import { Section } from '../../base/ui/section.js';
import { Table } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { TimeField } from '../../base/ui/time-field.js';
import { WindowChoice } from '../../base/ui/window.js';
import { count, figure } from '../../base/ui/words.js';
import { Calls } from '../tools/calls.js';
import { RevisionChoice } from './revision-choice.js';

const LATEST_CHANGES = 20;
const LATEST_WRITES = 10;

export function Postmortem({ agent }: { agent: string }): ReactNode {
  const [chosen, setSince] = useParameter('since');
  const [until, setUntil] = useParameter('until');
  const revision = wholeNumberIn(useParameter('revision')[0]);
  const isOpenEnded = !chosen && revision === undefined;
  const switches = useRead('getEvaluationSeries', isOpenEnded && { agent, until, buckets: 1 });
  // Without a window, an agent with a long history is shown from one of its latest changes.
  const since = chosen ?? switches.data?.activations.at(-LATEST_CHANGES)?.time;
  const asked = { agent, revision, since, until };
  const postmortem = useRead('getPostmortem', (!isOpenEnded || !!(switches.data ?? switches.error)) && asked);
  const report = postmortem.data;
  const named = useNaming();
  const writes = useRead(
    'listWrites',
    !!report && {
      agent,
      since: report.since,
      until: revision ? report.until : until,
      order: 'desc',
      limit: LATEST_WRITES,
    },
    { keep: true },
  ).data;

  function save(text: string, type: string, extension: string): void {
    const href = URL.createObjectURL(new Blob([text], { type }));
    Object.assign(document.createElement('a'), { href, download: `${agent}-postmortem.${extension}` }).click();
    URL.revokeObjectURL(href);
  }

  const actions = (
    <>
      <WindowChoice
        all={revision ? 'Around it' : since && !chosen ? `The last ${LATEST_CHANGES} changes` : undefined}
      />
      <Action change={async (client) => save(await client.getPostmortemMarkdown(asked), 'text/markdown', 'md')}>
        <Download /> Markdown
      </Action>
      <Action change={async (client) => save(await client.getPostmortemHtml(asked), 'text/html', 'html')}>
        <Download /> HTML
      </Action>
    </>
  );
  return (
    <div className="stack loose">
      <div className="row window">
        <RevisionChoice agent={agent} shown={revision} none="Find it" />
        <TimeField label="From" day="start" value={since} onChange={setSince} />
        <TimeField label="To" day="end" value={until} onChange={setUntil} />
      </div>
      <Section title="What happened" actions={actions}>
        <Loaded reading={postmortem}>{(loaded) => <Answer report={loaded} />}</Loaded>
      </Section>
      {report && (
        <Section title="What changed, and how runs went" about="Latest first.">
          <Entrances report={report} />
        </Section>
      )}
      {!!report?.otherChanges.length && (
        <Section title="What else changed">
          <Table
            label="Other changes"
            rows={report.otherChanges.toReversed()}
            keyOf={({ position }) => position}
            columns={{
              What: ({ text }) => <span className="wraps">{text}</span>,
              Kind: ({ kind }) => sentence(kind),
              By: ({ actor }) => actor && named(actor),
              When: ({ time }) => <Time at={time} />,
            }}
          />
        </Section>
      )}
      {!!writes?.items.length && (
        <Section title="Real writes" about={writes.next && `The latest ${LATEST_WRITES}.`}>
          <Calls calls={writes.items} />
        </Section>
      )}
    </div>
  );
}

function drawn(shape: Shape | string): ReactNode {
  if (typeof shape === 'string') return shape;
  const [name, attributes, ...inside] = shape;
  // React takes SVG's own attributes in camel case.
  const props = Object.entries(attributes).map(([key, value]) => [
    key.replace(/(?<!^aria)-(.)/, (_, letter: string) => letter.toUpperCase()),
    value,
  ]);
  return createElement(name, Object.fromEntries(props) as object, ...inside.map(drawn));
}

function Answer({ report }: { report: Report }): ReactNode {
  const { agent, summary, incident, rates } = report;
  return (
    <div className="card list">
      <div className="stack">
        {summary.map((paragraph) => (
          <p key={paragraph} className="wraps">
            {paragraph}
          </p>
        ))}
        {incident && (
          <div className="row">
            <Link href={agentAddress(agent, `/history/recall?revision=${incident.revision}`)}>Recall list</Link>
            {incident.firstBadRun && <Link href={runAddress(incident.firstBadRun.run)}>The first bad run</Link>}
          </div>
        )}
      </div>
      {rates.points.length > 0 && (
        <div>
          <p className="hint">{rates.mode === 'live' ? 'Live' : 'Dry'} runs, by when they ended</p>
          <div className="rates" tabIndex={0}>
            {drawn(svgChart(report))}
          </div>
        </div>
      )}
    </div>
  );
}

function Entrances({ report: { changes, rollouts } }: { report: Report }): ReactNode {
  const all = [...changes, ...rollouts].sort((one, other) => other.position - one.position);
  if (all.length > 0) return all.map((change) => <ChangeCard key={change.position} change={change} />);
  return (
    <div className="card">
      <Empty icon={FileClock} title="Nothing was activated in this window" />
    </div>
  );
}

const HUES = { activation: 'good', rollback: 'danger', rollout: 'info' } as const;

function ChangeCard({ change }: { change: Change | Report['rollouts'][number] }): ReactNode {
  const named = useNaming();
  const { kind, revision, previous, name, reason, actor, time } = change;
  return (
    <article className="card list">
      <div>
        <div className="row">
          <Badge hue={HUES[kind]}>{sentence(kind)}</Badge>
          <h3 className="grow wraps">
            Revision {previous && `${previous} → `}
            {revision} {name && `· ${name}`}
          </h3>
          <span className="hint">
            {named(actor)}, <Time at={time} />
          </span>
        </div>
        {reason && <p className="muted reason">{reason}</p>}
      </div>
      {'verdict' in change ? (
        <p>{change.verdict}</p>
      ) : (
        <div className="columns">
          {change.before && <Side label="Before" mode={change.mode} period={change.before} />}
          <Side label="After" mode={change.mode} period={change.after} />
        </div>
      )}
      {previous && <Changes of={change} />}
    </article>
  );
}

function Side({ label, mode, period }: { label: string; mode: Change['mode']; period: Period }): ReactNode {
  return (
    <div>
      <p className="hint">
        {label}: {count(period.runs, mode === 'live' ? 'live run' : 'dry run')}, {figure(period.failed)} failed. Issue
        rate:
      </p>
      <Rate rate={period.issueRate} interval={period.interval} />
    </div>
  );
}
