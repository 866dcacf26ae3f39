import type { Key, MouseEventHandler, ReactNode } from 'react';
import type { Pages, Reading } from '../api/queries.js';
import { Loaded, More } from './loaded.js';
import { usePlace } from './place.js';

interface TableProps<Row> {
  label: string;
  rows: Row[];
  keyOf: (row: Row) => Key;
  /** By heading. At phone width each row is a card, with the first column as its title. */
  columns: Record<string, false | ((row: Row) => ReactNode)>;
  empty?: ReactNode;
  onClickCapture?: MouseEventHandler;
}

export function Table<Row>({ label, rows, keyOf, columns, empty, onClickCapture }: TableProps<Row>): ReactNode {
  const shown = Object.entries(columns).flatMap(([heading, cell]) => (cell ? [{ heading, cell }] : []));
  if (rows.length === 0) return <div className="card">{empty}</div>;
  return (
    <div className="card scrolls">
      <table className="table" aria-label={label} onClickCapture={onClickCapture}>
        <thead>
          <tr>
            {shown.map(({ heading }) => (
              <th key={heading} scope="col">
                <span className={heading === 'Actions' ? 'unseen' : undefined}>{heading}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {shown.map(({ heading, cell }) => (
                <td key={heading} data-heading={heading}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A table of a list that is being read, with a button for its next page if it has one. Back finds it as it was left. */
export function LoadedTable<Row>({
  reading,
  ...table
}: Omit<TableProps<Row>, 'rows'> & { reading: Reading<Row[]> & Partial<Pages<Row>> }): ReactNode {
  const keepPlace = usePlace(table.label, reading);
  return (
    <>
      <Loaded reading={reading}>{(rows) => <Table {...table} rows={rows} onClickCapture={keepPlace} />}</Loaded>
      <More of={reading} />
    </>
  );
}
