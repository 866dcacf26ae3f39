import { type MouseEvent, useEffect, useRef } from 'react';
import type { Pages } from '../api/queries.js';

/** Where a list was left. It is kept with the browser's history entry, so only Back and Forward find it. */
interface Place {
  label: string;
  link: string;
  rows: number;
}

/** Brings back the pages that a list showed and the link by which it was left. Gives the list's click handler. */
export function usePlace(label: string, list: Partial<Pages<unknown>>): (event: MouseEvent) => void {
  const left = useRef((history.state as { place?: Place } | null)?.place);
  const { data, more, loadingMore } = list;
  useEffect(() => {
    const place = left.current;
    if (place?.label !== label || !data || loadingMore) return;
    const links = document.querySelectorAll<HTMLElement>(`[aria-label="${CSS.escape(label)}"] a`);
    const link = [...links].find((each) => each.getAttribute('href') === place.link);
    // New rows may have pushed the link on to the next page.
    if (more && data.length < place.rows + (link ? 0 : 1)) return more();
    left.current = undefined;
    link?.scrollIntoView({ block: 'center' });
    link?.focus();
  }, [label, data, more, loadingMore]);

  return ({ target }) => {
    const link = (target as Element).closest('a')?.getAttribute('href');
    if (link) history.replaceState({ place: { label, link, rows: data?.length ?? 0 } satisfies Place }, '');
  };
}
