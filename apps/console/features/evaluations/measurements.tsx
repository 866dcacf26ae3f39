import type { ReactNode } from 'react';
import type { Measurements } from '#libs/api/routes/evaluations';
import { measurementRows } from '#libs/wording/measurements';
import { Table } from '../../base/ui/table.js';
import { type Counted, RunsLink } from './runs-link.js';

export interface MeasuredSide {
  heading: string;
  measurements: Measurements;
  /** The runs that it is of. */
  of: Counted;
}

/** Time, tokens, cost and scores, with a column for each side. */
export function MeasurementTable({ label, sides }: { label: string; sides: MeasuredSide[] }): ReactNode {
  const rows = measurementRows(...sides.map(({ measurements }) => measurements));
  type Row = (typeof rows)[number];
  const columns = sides.map(({ heading, measurements, of }, index): [string, (row: Row) => ReactNode] => [
    heading,
    (row) =>
      row[index + 1] ? (
        <RunsLink to={{ ...of, status: 'completed-or-failed' }} runs={measurements.runs}>
          {row[index + 1]}
        </RunsLink>
      ) : (
        '–'
      ),
  ]);
  if (rows.length === 0) return null;
  return (
    <Table
      label={label}
      rows={rows}
      keyOf={([name]) => name}
      columns={{ Measure: ([name]) => name, ...Object.fromEntries(columns) }}
    />
  );
}
