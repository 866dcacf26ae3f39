import { CircleCheck, CircleDashed, CircleX } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunEvaluation } from '#libs/api/routes/evaluations';
import { useRead } from '../../base/api/queries.js';
import { useMay } from '../../base/api/session.js';
import { Action } from '../../base/ui/button.js';
import { Section } from '../../base/ui/section.js';
import { NoText } from '../../base/ui/value.js';

type Judged = RunEvaluation['criteria'][number];

export function Verdicts({ run }: { run: string }): ReactNode {
  const evaluation = useRead('getRunEvaluation', { run }).data;
  if (evaluation?.status !== 'evaluated' && evaluation?.status !== 'unjudged') return null;
  return (
    <Section title="Verdicts">
      <ul className="card list">
        {evaluation.criteria.map((criterion) => (
          <Row key={criterion.id} run={run} criterion={criterion} />
        ))}
      </ul>
    </Section>
  );
}

function Row({
  run,
  criterion: { id, text, severity, verdict, unjudged },
}: {
  run: string;
  criterion: Judged;
}): ReactNode {
  const judge = (passed: boolean): ReactNode =>
    verdict?.passed !== passed && (
      <Action change={(client) => client.evaluateRun({ run, verdicts: [{ criterion: id, passed }] })}>
        Mark as {passed ? 'met' : 'missed'}
      </Action>
    );
  const by = verdict && (verdict.model ?? (verdict.source === 'check' ? 'its check' : verdict.by));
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
            {verdict ? `${verdict.passed ? 'Met' : 'Missed'}, says ${by}` : 'Not judged yet'} · {severity}
          </p>
          <p className="hint">{verdict?.reason ?? unjudged?.reason}</p>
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
