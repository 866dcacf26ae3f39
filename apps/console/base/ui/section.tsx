import { type ReactNode, useId } from 'react';

interface SectionProps {
  title: string;
  id?: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Section({ title, id, about, actions, children }: SectionProps): ReactNode {
  const heading = useId();
  return (
    <section id={id} className="section" aria-labelledby={heading}>
      <div className="section-head">
        <div className="grow">
          <h2 id={heading}>{title}</h2>
          {about && <p className="hint">{about}</p>}
        </div>
        {actions && <div className="row">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

export function Page({ title, actions, children }: Pick<SectionProps, 'title' | 'actions' | 'children'>): ReactNode {
  return (
    <div className="page stack loose">
      <title>{`${title} · Revline`}</title>
      <div className="row">
        <h1 className="grow wraps">{title}</h1>
        {actions}
      </div>
      {children}
    </div>
  );
}

/** Pairs of a term and its value. One without a value is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => !!value || value === 0)
        .map(([term, value]) => (
          <div key={term}>
            <dt>{term}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
