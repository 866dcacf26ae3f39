import { CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunEvaluation } from '#libs/api/routes/evaluations';
import type { ListedRun } from '#libs/api/routes/runs';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Badge } from '../../base/ui/badges.js';
import { Action } from '../../base/ui/button.js';
import { Section } from '../../base/ui/section.js';
import { localTime } from '../../base/ui/time.js';
import { NoText } from '../../base/ui/value.js';

type Judged = RunEvaluation['criteria'][number];

export function Verdicts({ run }: { run: string }): ReactNode {
  const evaluation = useRead('getRunEvaluation', { run }).data;
  if (!evaluation || evaluation.status === 'no-criteria' || evaluation.status === 'not-completed') return null;
  return (
    <Section title="Verdicts" actions={<Retry evaluation={evaluation} />}>
      <ul className="card list">
        {evaluation.criteria.map((criterion) => (
          <Row key={criterion.id} run={run} criterion={criterion} />
        ))}
      </ul>
    </Section>
  );
}

export function VerdictBadge({ run: { issues, unjudged } }: { run: ListedRun }): ReactNode {
  if (unjudged) return <Badge hue="warning">Unjudged</Badge>;
  return !!issues?.length && <Badge hue="danger">{issues.includes('critical') ? 'Critical issues' : 'Issues'}</Badge>;
}

export function MissedCriteria({ run }: { run: string }): ReactNode {
  const criteria = useRead('getRunEvaluation', { run }).data?.criteria ?? [];
  return (
    <ul className="stack tight">
      {criteria.map(({ id, text, verdict }) => verdict?.passed === false && <li key={id}>{text ?? <NoText />}</li>)}
    </ul>
  );
}

export function WhyUnjudged({ run }: { run: string }): ReactNode {
  const evaluation = useRead('getRunEvaluation', { run }).data;
  const reasons = new Set(evaluation?.criteria.flatMap(({ unjudged }) => (unjudged ? waitOf(unjudged) : [])));
  return (
    <div className="row why">
      <span className="hint">{[...reasons].join(' ')}</span>
      {evaluation && <Retry evaluation={evaluation} />}
    </div>
  );
}

function waitOf({ waitsFor, reason, retryAt }: NonNullable<Judged['unjudged']>): string {
  if (waitsFor === 'retry-by-hand') return `${reason ?? 'Judging failed.'} It is not tried again by itself.`;
  return `${reason ?? `It waits for its ${waitsFor}.`}${retryAt ? ` The next attempt is at ${localTime(retryAt)}.` : ''}`;
}

function Retry({ evaluation: { run, actions } }: { evaluation: RunEvaluation }): ReactNode {
  return (
    actions.retry.allowed && (
      <Action change={(client) => client.retryJudging({ run })} done="It is being judged again">
        Judge again
      </Action>
    )
  );
}

function Row({
  run,
  criterion: { id, text, severity, verdict, unjudged },
}: {
  run: string;
  criterion: Judged;
}): ReactNode {
  const named = useNaming();
  const judge = (passed: boolean): ReactNode =>
    verdict?.passed !== passed && (
      <Action change={(client) => client.evaluateRun({ run, verdicts: [{ criterion: id, passed }] })}>
        Mark as {passed ? 'met' : 'missed'}
      </Action>
    );
  const by = verdict && (verdict.model ?? (verdict.source === 'check' ? 'its check' : named(verdict.by)));
  return (
    <li className="with-icon">
      {!verdict ? (
        <CircleDashed />
      ) : verdict.passed ? (
        <CircleCheck className="ink-good" />
      ) : (
        <CircleX className="ink-danger" />
      )}
      <div className="stack tight grow">
        <div>
          <p>{text ?? <NoText />}</p>
          <p className="hint">
            {verdict
              ? `${verdict.passed ? 'Met' : 'Missed'}, says ${by}`
              : unjudged?.waitsFor === 'nothing'
                ? 'Not judged'
                : 'Not judged yet'}{' '}
            · {severity}
          </p>
          <p className="hint">{verdict?.reason ?? (unjudged && waitOf(unjudged))}</p>
        </div>
        {useMay('evaluate') && (
          <div className="row small">
            {judge(true)}
            {judge(false)}
          </div>
        )}
      </div>
    </li>
  );
}
