import type { ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import type { RevisionFigures, Series } from '#libs/api/routes/evaluations';
import { localTime } from '../ui/time.js';
import { count, percent } from '../ui/words.js';

/** More marks and lines than these could not be told apart. */
const LATEST_MARKED = 8;

interface Point {
  time: number;
  revisions: RevisionFigures[];
}

export default function Chart({ series, active }: { series: Series; active: number }): ReactNode {
  const points: Point[] = series.buckets
    .map(({ since, until, revisions }) => ({
      time: (Date.parse(since) + Date.parse(until)) / 2,
      revisions: revisions.filter(({ evaluated }) => evaluated > 0),
    }))
    .filter(({ revisions }) => revisions.length > 0);
  const start = Date.parse(series.buckets[0]!.since);
  const marks = series.activations.filter(({ time }) => Date.parse(time) >= start).slice(-LATEST_MARKED);
  const end = Math.max(...[series.buckets.at(-1)!.until, ...marks.map(({ time }) => time)].map(Date.parse));
  const latestFirst = points.flatMap(({ revisions }) => revisions.map(({ revision }) => revision)).reverse();
  const drawn = [...new Set(latestFirst)].slice(0, LATEST_MARKED).reverse();
  const figuresOf = (point: Point, revision: number): RevisionFigures | undefined =>
    point.revisions.find((each) => each.revision === revision);
  const colourOf = (revision: number): string =>
    revision === active
      ? 'var(--accent)'
      : `var(--series-${drawn.filter((each) => each !== active).indexOf(revision) % 3})`;
  const axis = { tickLine: false, stroke: 'var(--line-strong)', tick: { fill: 'var(--muted)', fontSize: 12 } };

  return (
    <>
      <ComposedChart
        responsive
        className="plot"
        data={points}
        margin={{ top: 24, right: 24 }}
        aria-label="Issue rate over time, by revision"
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis dataKey="time" type="number" domain={[start, end]} tickFormatter={localTime} minTickGap={40} {...axis} />
        <YAxis domain={[0, 'auto']} tickFormatter={percent} axisLine={false} width={48} {...axis} />
        {drawn.map((revision) => (
          <Area
            key={revision}
            dataKey={(point: Point) => figuresOf(point, revision)?.interval}
            fill={colourOf(revision)}
            fillOpacity={0.12}
            stroke="none"
            activeDot={false}
            isAnimationActive={false}
          />
        ))}
        {drawn.map((revision) => (
          <Line
            key={revision}
            dataKey={(point: Point) => figuresOf(point, revision)?.issueRate}
            stroke={colourOf(revision)}
            strokeWidth={2}
            dot={{ r: 2, fill: colourOf(revision) }}
            isAnimationActive={false}
          />
        ))}
        {marks.map(({ position, time, revision, rollback }) => (
          <ReferenceLine
            key={position}
            x={Date.parse(time)}
            stroke="var(--muted)"
            strokeDasharray="3 3"
            label={{ value: `${rollback ? '↩ ' : ''}${revision}`, position: 'top', fill: 'var(--ink)', fontSize: 12 }}
          />
        ))}
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: 'var(--line-strong)' }}
          content={({ label }) => <Details point={points.find(({ time }) => time === label)} />}
        />
      </ComposedChart>
      <ul className="legend">
        {drawn.map((revision) => (
          <li key={revision}>
            <i style={{ borderColor: colourOf(revision) }} /> Revision {revision} {revision === active && '(active)'}
          </li>
        ))}
        <li>
          <i className="dashed" /> Activation, or ↩ rollback
        </li>
      </ul>
    </>
  );
}

function Details({ point }: { point: Point | undefined }): ReactNode {
  return (
    point && (
      <div className="chart-details" role="status">
        <p className="muted">{localTime(point.time)}</p>
        {point.revisions.slice(-LATEST_MARKED).map(({ revision, issueRate, evaluated, interval: [low, high] }) => (
          <p key={revision}>
            Revision {revision}: <b>{percent(issueRate ?? 0)}</b> of {count(evaluated, 'run')} ({percent(low)}–
            {percent(high)})
          </p>
        ))}
      </div>
    )
  );
}
