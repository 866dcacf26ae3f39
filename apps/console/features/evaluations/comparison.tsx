import type { ReactNode } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import type { RevisionComparison } from '#libs/api/routes/evaluations';
import type { Mode } from '#libs/domain/agents/settings';
import type { ComparisonVerdict } from '#libs/statistics/comparison';
import type { Measure } from '#libs/statistics/counts';
import { type Input, useRead } from '../../base/api/queries.js';
import { Status } from '../../base/ui/badges.js';
import { Section } from '../../base/ui/section.js';
import { percent } from '../../base/ui/words.js';
import { type MeasuredSide, MeasurementTable } from './measurements.js';
import { type Counted, RunsLink } from './runs-link.js';

const MEASURES: Record<Measure, string> = {
  issues: 'Issues',
  failures: 'Failures',
  critical: 'Critical issues',
  medium: 'Medium issues',
  low: 'Low issues',
};

const VERDICTS: Record<ComparisonVerdict, string> = {
  worse: 'is doing worse than',
  better: 'is doing better than',
  'no-clear-difference': 'does not clearly differ from',
  'insufficient-data': 'has too few runs yet to compare with',
};

/** A first revision replaced none, and so has no comparison. */
export function Comparison({ agent, candidate, mode }: { agent: Agent; candidate: number; mode?: Mode }): ReactNode {
  const { data } = useRead('compareRevisions', candidate > 1 && { agent: agent.name, candidate, mode });
  if (!data) return null;
  const measured = data.measures.filter(({ baseline, candidate: own }) => baseline.trials + own.trials > 0);
  const sides = (['base', 'candidate'] as const).map((side): MeasuredSide => ({
    heading: `Revision ${data[side]}`,
    measurements: data.measurements[side],
    of: { agent: agent.name, revision: data[side], mode: data.mode },
  }));
  return (
    <Section
      title={`Revision ${candidate} ${VERDICTS[data.verdict]} revision ${data.base}`}
      about={`Over all their ${data.mode === 'live' ? 'live' : 'dry'} runs, on the criteria that they share.`}
    >
      <ul className="columns measures">
        {measured.map(({ measure, verdict, baseline, candidate: own }) => {
          const filters = filtersOf(measure, data);
          const now = linked(own, filters, { agent: agent.name, revision: data.candidate, mode: data.mode });
          const before = linked(baseline, filters, { agent: agent.name, revision: data.base, mode: data.mode });
          return (
            <li key={measure} className="card padded measure">
              <p className="row">
                <span className="grow muted">{MEASURES[measure]}</span>
                {(verdict === 'worse' || verdict === 'better') && <Status of={verdict} />}
              </p>
              <p>
                <b>{now.rate}</b> <span className="muted">from {before.rate}</span>
              </p>
              <p className="hint">
                {now.hits} of {now.trials} {own.trials === 1 ? 'run' : 'runs'}, from {before.hits} of {before.trials}
              </p>
            </li>
          );
        })}
      </ul>
      <MeasurementTable label="Side by side" sides={sides} />
    </Section>
  );
}

type Side = RevisionComparison['measures'][number]['baseline'];
type Filters = Record<'hits' | 'trials', Input<'listRuns'>>;

/** Both sides count issues on the common criteria, at the candidate's severities. */
function filtersOf(measure: Measure, { commonCriteria, severities }: RevisionComparison): Filters {
  if (measure === 'failures') return { hits: { status: 'failed' }, trials: { status: 'completed-or-failed' } };
  const criteria = commonCriteria.filter((id) => measure === 'issues' || severities[id] === measure);
  return { hits: { criterion: criteria.join(), evaluated: true }, trials: { evaluated: true } };
}

function linked(
  { rate, hits, trials }: Side,
  filters: Filters,
  of: Counted,
): Record<'rate' | keyof Filters, ReactNode> {
  const toHits = { to: { ...filters.hits, ...of }, runs: hits };
  return {
    rate: rate === null ? '–' : <RunsLink {...toHits}>{percent(rate)}</RunsLink>,
    hits: <RunsLink {...toHits} />,
    trials: <RunsLink to={{ ...filters.trials, ...of }} runs={trials} />,
  };
}
