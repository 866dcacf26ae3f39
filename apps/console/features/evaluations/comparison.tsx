import type { ReactNode } from 'react';
import type { Agent } from '#libs/api/routes/agents';
import type { Mode } from '#libs/domain/agents/settings';
import type { ComparisonVerdict } from '#libs/statistics/comparison';
import type { Measure } from '#libs/statistics/counts';
import { useRead } from '../../base/api/queries.js';
import { Status } from '../../base/ui/badges.js';
import { Section } from '../../base/ui/section.js';
import { count, figure, percent } from '../../base/ui/words.js';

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
  const rate = (value: number | null): string => (value === null ? '–' : percent(value));
  const measured = data.measures.filter(({ baseline, candidate: own }) => baseline.trials + own.trials > 0);
  return (
    <Section
      title={`Revision ${candidate} ${VERDICTS[data.verdict]} revision ${data.base}`}
      about={`Over all their ${data.mode === 'live' ? 'live' : 'dry'} runs, on the criteria that they share.`}
    >
      <ul className="columns measures">
        {measured.map(({ measure, verdict, baseline, candidate: own }) => (
          <li key={measure} className="card padded measure">
            <p className="row">
              <span className="grow muted">{MEASURES[measure]}</span>
              {(verdict === 'worse' || verdict === 'better') && <Status of={verdict} />}
            </p>
            <p>
              <b>{rate(own.rate)}</b> <span className="muted">from {rate(baseline.rate)}</span>
            </p>
            <p className="hint">
              {figure(own.hits)} of {count(own.trials, 'run')}, from {figure(baseline.hits)} of{' '}
              {figure(baseline.trials)}
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
