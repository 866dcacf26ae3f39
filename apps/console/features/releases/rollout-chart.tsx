import type { ReactNode } from 'react';
import { Area, CartesianGrid, ComposedChart, Line, ReferenceLine, XAxis, YAxis } from 'recharts';
import type { Rollout, RolloutPoint } from '#libs/api/routes/releases/rollouts';
import type { Measure } from '#libs/statistics/counts';
import { figure, percent } from '../../base/ui/words.js';

const ARMS = ['control', 'candidate'] as const;
const COLOURS = { control: 'var(--series-0)', candidate: 'var(--accent)' };
const AXIS = { tickLine: false, stroke: 'var(--line-strong)', tick: { fill: 'var(--muted)', fontSize: 12 } };
const STILL = { activeDot: false, isAnimationActive: false };

interface ChartProps {
  rollout: Rollout;
  points: RolloutPoint[];
  measure: Measure;
}

export default function RolloutChart({ rollout, points, measure }: ChartProps): ReactNode {
  // Verdicts come later than ends, so each measure is drawn against its own count.
  const all = points.map(({ phase, measures }) => {
    const { control, candidate } = measures.find((each) => each.measure === measure)!;
    return { phase, control, candidate, units: control.trials + candidate.trials };
  });
  // A conversation's hit is counted before its miss would be, so while most are open the rates run high.
  const data = all.filter(
    ({ control, candidate, units }, at) => control.open + candidate.open <= units || at === all.length - 1,
  );
  type Point = (typeof data)[number];
  const advances = data.filter(({ phase }, at) => phase > (data[at - 1]?.phase ?? 1));
  return (
    <>
      <ComposedChart
        responsive
        className="plot"
        data={data}
        margin={{ top: 24, right: 24 }}
        aria-label={`Each arm's rate of ${measure}`}
      >
        <CartesianGrid vertical={false} stroke="var(--line)" />
        <XAxis
          dataKey="units"
          type="number"
          domain={[0, 'dataMax']}
          allowDecimals={false}
          tickFormatter={figure}
          {...AXIS}
        />
        <YAxis domain={[0, 'auto']} tickFormatter={percent} axisLine={false} width={48} {...AXIS} />
        {ARMS.map((arm) => (
          <Area
            key={arm}
            dataKey={(point: Point) => (point[arm].trials ? point[arm].interval : null)}
            fill={COLOURS[arm]}
            fillOpacity={0.12}
            stroke="none"
            {...STILL}
          />
        ))}
        {ARMS.map((arm) => (
          <Line
            key={arm}
            dataKey={(point: Point) => point[arm].rate}
            stroke={COLOURS[arm]}
            strokeWidth={2}
            dot={data.length < 2}
            {...STILL}
          />
        ))}
        {advances.map(({ phase, units }) => (
          <ReferenceLine
            key={phase}
            x={units}
            stroke="var(--muted)"
            strokeDasharray="3 3"
            label={{
              value: `${rollout.phases[phase - 1]?.percent}%`,
              position: 'top',
              fill: 'var(--ink)',
              fontSize: 12,
            }}
          />
        ))}
      </ComposedChart>
      <ul className="legend">
        {ARMS.map((arm) => (
          <li key={arm}>
            <i style={{ borderColor: COLOURS[arm] }} /> Revision {rollout[arm]} ({arm})
          </li>
        ))}
        <li>
          <i className="dashed" /> A new phase
        </li>
      </ul>
    </>
  );
}
