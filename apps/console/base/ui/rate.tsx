import type { ReactNode } from 'react';
import { percent } from './words.js';

interface RateProps {
  rate: number | null;
  interval: [number, number];
}

/** A rate with its 95% interval, in figures and on a scale from 0 to 100%. */
export function Rate({ rate, interval: [low, high] }: RateProps): ReactNode {
  if (rate === null) return <span className="muted">No data</span>;
  return (
    <span className="rate">
      <b>{percent(rate)}</b>
      <span className="rate-scale" aria-hidden>
        <i style={{ left: `${low * 100}%`, right: `${(1 - high) * 100}%` }} />
        <u style={{ left: `${rate * 100}%` }} />
      </span>
      <small title="95% interval">
        {Math.floor(low * 100)}–{Math.ceil(high * 100)}%
      </small>
    </span>
  );
}
