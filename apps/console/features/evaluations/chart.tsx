import type { ReactNode } from 'react';
import {
  Area,
  CartesianGrid,
  ComposedChart,
  type DotItemDotProps,
  Line,
  ReferenceLine,
  Tooltip,
  XAxis,
  YAxis,
} from 'recharts';
import type { Series } from '#libs/api/routes/evaluations';
import type { Mode } from '#libs/domain/agents/settings';
import { localTime } from '../../base/ui/time.js';
import { count, percent } from '../../base/ui/words.js';
import { EARLIER, plot, type Point } from './points.js';
import { RunsLink } from './runs-link.js';

const MOST_MARKS = 30;
/** Of the chart's width. A mark that is nearer than this to the next has no room for its label. */
const LABEL_WIDTH = 0.04;

const nameOf = (line: number): string => (line === EARLIER ? 'Earlier revisions' : `Revision ${line}`);

interface ChartProps {
  series: Series;
  active: number;
  agent: string;
  mode: Mode | undefined;
}

export default function Chart({ series, active, agent, mode }: ChartProps): ReactNode {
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
  function dotOf(line: number, { cx, cy, payload }: DotItemDotProps): ReactNode {
    const { since, until, earlier, lines: figures } = payload as Point;
    const runs = figures.get(line)?.withIssues;
    if (runs === undefined) return null;
    // The clear ring makes it large enough for a finger.
    const dot = <circle cx={cx} cy={cy} r={3} fill={colourOf(line)} stroke="transparent" strokeWidth={18} />;
    const revisions = line === EARLIER ? earlier : [line];
    // A list holds one revision's runs, or those of all.
    if (revisions.length > 1 && figures.size > 1) return dot;
    const revision = revisions.length > 1 ? undefined : revisions[0];
    return (
      <RunsLink to={{ agent, revision, mode, issues: 'any', endedSince: since, endedUntil: until }} runs={runs}>
        <title>{`${nameOf(line)}: ${count(runs, 'run')} with issues, from ${localTime(since)}`}</title>
        {dot}
      </RunsLink>
    );
  }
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
            dot={(props) => dotOf(revision, props)}
            activeDot={false}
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
