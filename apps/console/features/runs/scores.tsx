import type { ReactNode } from 'react';
import { useNaming } from '../../base/api/people.js';
import { useRead } from '../../base/api/queries.js';
import { Section } from '../../base/ui/section.js';
import { Time } from '../../base/ui/time.js';

export function Scores({ run }: { run: string }): ReactNode {
  const named = useNaming();
  const scores = useRead('getRunEvaluation', { run }).data?.scores ?? [];
  if (scores.length === 0) return null;
  return (
    <Section title="Scores">
      <ul className="card list">
        {scores.map(({ name, value, comment, by, at }) => (
          <li key={name} className="stack tight">
            <p className="row">
              <span className="grow">{name}</span>
              <b>{value === true ? 'Yes' : value === false ? 'No' : value}</b>
            </p>
            {comment && <p>{comment}</p>}
            <p className="hint">
              By {named(by)}, <Time at={at} />
            </p>
          </li>
        ))}
      </ul>
    </Section>
  );
}
