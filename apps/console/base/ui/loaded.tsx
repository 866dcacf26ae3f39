import type { ReactNode } from 'react';
import { isRefusal } from '#libs/api/client';
import type { Pages, Reading } from '../api/queries.js';
import { Button } from './button.js';
import { Failure } from './notice.js';

export function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

interface LoadedProps<Data> {
  reading: Reading<Data>;
  children: (data: Data) => ReactNode;
}

/** What was read stays through a lost connection, and goes with a refusal. */
export function Loaded<Data>({ reading, children }: LoadedProps<Data>): ReactNode {
  const { data, error } = reading;
  if (data !== undefined && !isRefusal(error)) return children(data);
  if (!error) return <Loading />;
  const retry = !isRefusal(error) && <Button onClick={() => reading.refetch()}>Try again</Button>;
  return (
    <div className="failed">
      <Failure error={error} actions={retry} />
    </div>
  );
}

export function More({ of: { more, loadingMore } }: { of: Partial<Pages<unknown>> }): ReactNode {
  return (
    more && (
      <Button className="more" busy={loadingMore} onClick={more}>
        Show more
      </Button>
    )
  );
}

interface LoadedListProps<Item> {
  reading: Reading<Item[]>;
  empty: ReactNode;
  children: (item: Item) => ReactNode;
}

export function LoadedList<Item>({ reading, empty, children }: LoadedListProps<Item>): ReactNode {
  return (
    <Loaded reading={reading}>
      {(items) =>
        items.length === 0 ? <div className="card">{empty}</div> : <ol className="card list">{items.map(children)}</ol>
      }
    </Loaded>
  );
}
