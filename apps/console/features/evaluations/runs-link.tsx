import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Input } from '../../base/api/queries.js';
import { agentAddress } from '../../base/ui/addresses.js';
import { count, figure } from '../../base/ui/words.js';

/** Filters of the run list. Its group is production, as that of every figure is. */
export type Counted = Input<'listRuns'> & { agent: string };

interface RunsLinkProps {
  to: Counted;
  /** How many the figure counts. */
  runs: number;
  children?: ReactNode;
}

/** A figure, as a link to the runs that it counts. */
export function RunsLink({ to: { agent, ...filters }, runs, children = figure(runs) }: RunsLinkProps): ReactNode {
  const given = Object.entries(filters).flatMap(([name, value]) =>
    value === undefined ? [] : [[name, String(value)]],
  );
  return (
    <Link
      href={agentAddress(agent, `/runs?${new URLSearchParams(given)}`)}
      className="figure"
      title={`Show ${count(runs, 'run')}`}
    >
      {children}
    </Link>
  );
}
