import { ChartLine, Split } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Agent } from '#libs/api/routes/agents';
import type { Rollout } from '#libs/api/routes/releases/rollouts';
import { measurementRows } from '#libs/wording/measurements';
import { differenceText, phaseText } from '#libs/wording/rollouts';
import { sentence } from '#libs/wording/words';
import { useNaming } from '../../base/api/people.js';
import { useOptional, useRead } from '../../base/api/queries.js';
import { revisionAddress, useParameter, wholeNumberIn } from '../../base/ui/addresses.js';
import { Status } from '../../base/ui/badges.js';
import { Empty } from '../../base/ui/empty.js';
import { later } from '../../base/ui/later.js';
import { Loaded } from '../../base/ui/loaded.js';
import { type Hue, Notice } from '../../base/ui/notice.js';
import { Rate } from '../../base/ui/rate.js';
import { Section } from '../../base/ui/section.js';
import { Segments } from '../../base/ui/segments.js';
import { Table } from '../../base/ui/table.js';
import { Time } from '../../base/ui/time.js';
import { count, figure } from '../../base/ui/words.js';
import { RolloutActions } from './rollout-actions.js';
import '../evaluations/evaluations.css';
import './activation.css';

const Chart = later(() => import('./rollout-chart.js'), /\/rollout$/);

/** The latest, or with `?revision=N` that of candidate N. */
export function RolloutView({ agent }: { agent: Agent }): ReactNode {
  const revision = wholeNumberIn(useParameter('revision')[0]);
  const none = (
    <div className="card">
      <Empty icon={Split} title={revision ? `Revision ${revision} has had no rollout` : 'No rollout yet'}>
        Choose “Activate…” on a draft, and roll it out. It then meets a random share of runs, beside the active
        revision.
      </Empty>
    </div>
  );
  return (
    <Loaded reading={useOptional('getRollout', { agent: agent.name, revision })}>
      {(rollout) =>
        rollout ? (
          <div key={rollout.id} className="stack loose">
            <Standing rollout={rollout} />
            <Divergence rollout={rollout} />
            <Arms rollout={rollout} />
          </div>
        ) : (
          none
        )
      }
    </Loaded>
  );
}

function toneOf({ status, comparison, hold }: Rollout): Hue {
  if (comparison === 'worse' || (hold && hold !== 'no-data')) return 'warning';
  return status === 'completed' || comparison === 'better' ? 'good' : 'info';
}

function Standing({ rollout }: { rollout: Rollout }): ReactNode {
  const named = useNaming();
  const { agent, candidate, control, status, phases, verdict, reason } = rollout;
  const about = (
    <>
      <Status of={status} /> {named(rollout.startedBy)} started it, <Time at={rollout.startedAt} />.{' '}
      <Link href={revisionAddress(agent, candidate)}>Open revision {candidate}</Link>
    </>
  );
  return (
    <Section
      title={`Revision ${candidate} against revision ${control}`}
      about={about}
      actions={<RolloutActions rollout={rollout} />}
    >
      <Notice tone={toneOf(rollout)}>
        {verdict} {reason && !verdict.includes(reason) && <q>{reason}</q>}
      </Notice>
      <ol className="columns measures" aria-label="Phases">
        {phases.map((phase, at) => {
          const isNow = status === 'running' && at + 1 === rollout.phase;
          return (
            <li key={at} className="card padded stack tight phase" aria-current={isNow ? 'step' : undefined}>
              <b>{phaseText(phase)}</b>
              {phase.runs && <progress aria-label={`Phase ${at + 1}`} value={phase.counted} max={phase.runs} />}
              <p className="hint">
                {phase.startedAt ? `${count(phase.counted, 'unit')} of the candidate counted` : 'Not begun'}
              </p>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

function Divergence({ rollout }: { rollout: Rollout }): ReactNode {
  const { agent, candidate, measures, evidence, comparison } = rollout;
  const series = useRead('getRolloutSeries', { agent, revision: candidate });
  const [chosen, choose] = useParameter('measure');
  const names = measures.map(({ measure }) => measure);
  const measure =
    [chosen, comparison === 'worse' && evidence?.measure, 'issues']
      .map((wanted) => names.find((name) => name === wanted))
      .find(Boolean) ?? 'failures';
  return (
    <Section
      title="The two arms"
      about="Each arm's rate so far, against the units counted. A unit is a conversation, or else a run. The bands are 95% intervals."
      actions={
        names.length > 1 && (
          <Segments
            label="Measure"
            value={measure}
            onChange={choose}
            options={names.map((name) => [name, sentence(name)])}
          />
        )
      }
    >
      <div className="card chart">
        <Loaded reading={series}>
          {({ points }) =>
            points.length > 0 ? (
              <Chart {...{ rollout, points, measure }} />
            ) : (
              <Empty icon={ChartLine} title="Nothing is counted yet" />
            )
          }
        </Loaded>
      </div>
    </Section>
  );
}

function Arms({ rollout: { candidate, control, measures, figures } }: { rollout: Rollout }): ReactNode {
  type Row = [label: string, ...ReactNode[]];
  const rows: Row[] = [
    ...measures.map((row): Row => [
      sentence(row.measure),
      ...[row.control, row.candidate].map((side, at) => (
        <div key={at}>
          <Rate {...side} />
          <p className="hint">
            {figure(side.hits)} of {figure(side.trials)}
            {side.open > 0 && `, and ${figure(side.open)} still open`}
          </p>
        </div>
      )),
      <span key="difference">
        {differenceText(row)} {['worse', 'better'].includes(row.verdict) && <Status of={row.verdict} />}
      </span>,
    ]),
    ...measurementRows(figures.control, figures.candidate),
  ];
  return (
    <Section title="Side by side" about="The interval of a difference holds however often you look.">
      <Table
        label="Side by side"
        rows={rows}
        keyOf={([label]) => label}
        columns={{
          Measure: (row) => row[0],
          [`Control, revision ${control}`]: (row) => row[1] ?? '–',
          [`Candidate, revision ${candidate}`]: (row) => row[2] ?? '–',
          Difference: (row) => row[3],
        }}
      />
    </Section>
  );
}
