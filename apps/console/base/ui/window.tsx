import type { ReactNode } from 'react';
import { useParameter } from './addresses.js';
import { localTime } from './time.js';

const HOUR = 3_600_000;
const WINDOWS = {
  'The last hour': HOUR,
  'The last day': 24 * HOUR,
  'The last week': 168 * HOUR,
  'The last 30 days': 720 * HOUR,
};

/** When the chosen window begins. It is a time and not a length, so that a shared address shows the same. */
export function useWindow(): string | undefined {
  return useParameter('since')[0];
}

export function WindowChoice({ all = 'All time' }: { all?: string }): ReactNode {
  const [since, setSince] = useParameter('since');
  function choose(value: string): void {
    setSince(value && new Date(Date.now() - Number(value)).toISOString(), { until: undefined });
  }
  return (
    <select className="input" aria-label="Window" value={since ?? ''} onChange={({ target }) => choose(target.value)}>
      <option value="">{all}</option>
      {since && <option value={since}>Since {Date.parse(since) ? localTime(since) : since}</option>}
      {Object.entries(WINDOWS).map(([label, length]) => (
        <option key={label} value={length}>
          {label}
        </option>
      ))}
    </select>
  );
}
