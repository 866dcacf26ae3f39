import { Download, FileClock } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Client } from '#libs/api/client';
import type { Change, Period } from '#libs/api/routes/audit/postmortem';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { useParameter } from '../../base/ui/addresses.js';
import { Badge } from '../../base/ui/badges.js';
import { Action } from '../../base/ui/button.js';
import { Changes } from '../../base/ui/difference.js';
import { Empty } from '../../base/ui/empty.js';
import { Loaded } from '../../base/ui/loaded.js';
import { Rate } from '../../base/ui/rate.js';
import { Section } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';
import { TimeField } from '../../base/ui/time-field.js';
import { WindowChoice } from '../../base/ui/window.js';
import { count, figure } from '../../base/ui/words.js';
import { Calls } from '../tools/calls.js';

const LATEST_CHANGES = 20;
const LATEST_WRITES = 10;

export function Postmortem({ agent }: { agent: string }): ReactNode {
  const [chosen, setSince] = useParameter('since');
  const [until, setUntil] = useParameter('until');
  const switches = useRead('getEvaluationSeries', !chosen && { agent, until, buckets: 1 });
  // Without a window, an agent with a long history is shown from one of its latest changes.
  const since = chosen ?? switches.data?.activations.at(-LATEST_CHANGES)?.time;
  const ready = chosen ?? switches.data ?? switches.error;
  const postmortem = useRead('getPostmortem', !!ready && { agent, since, until });
  const writes = useRead('listWrites', !!ready && { agent, since, until, order: 'desc', limit: LATEST_WRITES }).data;

  async function download(client: Client): Promise<void> {
    const file = new Blob([await client.getPostmortemMarkdown({ agent, since, until })], { type: 'text/markdown' });
    const href = URL.createObjectURL(file);
    Object.assign(document.createElement('a'), { href, download: `${agent}-postmortem.md` }).click();
    URL.revokeObjectURL(href);
  }

  const actions = (
    <>
      <WindowChoice all={since && !chosen ? `The last ${LATEST_CHANGES} changes` : undefined} />
      <Action change={download}>
        <Download /> Markdown
      </Action>
    </>
  );
  return (
    <div className="stack loose">
      <div className="row window">
        <TimeField label="From" day="start" value={since} onChange={setSince} />
        <TimeField label="To" day="end" value={until} onChange={setUntil} />
      </div>
      <Section title="What changed, and how runs went" about="Latest first." actions={actions}>
        <Loaded reading={postmortem}>
          {({ changes }) =>
            changes.length > 0 ? (
              changes.toReversed().map((change) => <ChangeCard key={change.position} change={change} />)
            ) : (
              <div className="card">
                <Empty icon={FileClock} title="Nothing was activated in this window" />
              </div>
            )
          }
        </Loaded>
      </Section>
      {!!writes?.items.length && (
        <Section title="Real writes" about={writes.next && `The latest ${LATEST_WRITES}.`}>
          <Calls calls={writes.items} />
        </Section>
      )}
    </div>
  );
}

function ChangeCard({ change }: { change: Change }): ReactNode {
  const named = useNaming();
  const { kind, revision, previous, name, reason, actor, time, mode, before, after } = change;
  return (
    <article className="card list">
      <div>
        <div className="row">
          <Badge hue={kind === 'rollback' ? 'danger' : 'good'}>{kind === 'rollback' ? 'Rollback' : 'Activation'}</Badge>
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
      <div className="columns">
        {before && <Side label="Before" mode={mode} period={before} />}
        <Side label="After" mode={mode} period={after} />
      </div>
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
