import type { ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import type { Series } from '#libs/api/routes/evaluations';
import { localTime } from '../../base/ui/time.js';
import { count, percent } from '../../base/ui/words.js';
import { EARLIER, plot, type Point } from './points.js';

const MOST_MARKS = 30;
/** Of the chart's width. A mark that is nearer than this to the next has no room for its label. */
const LABEL_WIDTH = 0.04;

const nameOf = (line: number): string => (line === EARLIER ? 'Earlier revisions' : `Revision ${line}`);

export default function Chart({ series, active }: { series: Series; active: number }): ReactNode {
  const { points, lines } = plot(series);
  const start = Date.parse(series.buckets[0]!.since);
  const marks = series.activations
    .map((mark) => ({ ...mark, time: Date.parse(mark.time) }))
    .filter(({ time }) => time >= start)
    .slice(-MOST_MARKS);
  const end = Math.max(Date.parse(series.buckets.at(-1)!.until), ...marks.map(({ time }) => time));
  const hasRoom = (index: number): boolean =>
    (marks[index + 1]?.time ?? Infinity) - marks[index]!.time > (end - start) * LABEL_WIDTH;
  const colourOf = (line: number): string =>
    line === active ? 'var(--accent)' : `var(--series-${lines.filter((each) => each !== active).indexOf(line)})`;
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
        {lines.map((revision) => (
          <Area
            key={revision}
            dataKey={(point: Point) => point.lines.get(revision)?.interval}
            fill={colourOf(revision)}
            fillOpacity={0.12}
            stroke="none"
            activeDot={false}
            isAnimationActive={false}
          />
        ))}
        {lines.map((revision) => (
          <Line
            key={revision}
            dataKey={(point: Point) => point.lines.get(revision)?.issueRate}
            stroke={colourOf(revision)}
            strokeWidth={2}
            dot={{ r: 2, fill: colourOf(revision) }}
            isAnimationActive={false}
          />
        ))}
        {marks.map(({ position, time, revision, rollback }, index) => (
          <ReferenceLine
            key={position}
            x={time}
            stroke="var(--muted)"
            strokeDasharray="3 3"
            label={
              hasRoom(index) && {
                value: `${rollback ? '↩ ' : ''}${revision}`,
                position: 'top',
                fill: 'var(--ink)',
                fontSize: 12,
              }
            }
          />
        ))}
        <Tooltip
          isAnimationActive={false}
          cursor={{ stroke: 'var(--line-strong)' }}
          content={({ label }) => <Details point={points.find(({ time }) => time === label)} />}
        />
      </ComposedChart>
      <ul className="legend">
        {lines.map((revision) => (
          <li key={revision}>
            <i style={{ borderColor: colourOf(revision) }} /> {nameOf(revision)} {revision === active && '(active)'}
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
        {[...point.lines].map(
          ([
            revision,
            {
              issueRate,
              evaluated,
              interval: [low, high],
            },
          ]) => (
            <p key={revision}>
              {nameOf(revision)}: <b>{percent(issueRate ?? 0)}</b> of {count(evaluated, 'run')} ({percent(low)}–
              {percent(high)})
            </p>
          ),
        )}
      </div>
    )
  );
}
