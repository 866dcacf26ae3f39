import type { Postmortem } from '#libs/api/routes/audit/postmortem';
import { shortTime } from './words.js';

type Point = Postmortem['rates']['points'][number];
type Counts = (point: Point) => [hits: number, of: number];

const MEASURES: Record<string, Counts> = {
  Failed: ({ failed, runs }) => [failed, runs],
  'With issues': ({ withIssues, evaluated }) => [withIssues, evaluated],
};

function measuresOf(points: Point[]): [string, Counts][] {
  return Object.entries(MEASURES).filter(([, counts]) => points.some((point) => counts(point)[1] > 0));
}

const BAR = 20;
const MOST_ROWS = 60;

export function textChart({ rates: { points } }: Postmortem): string {
  const measures = measuresOf(points);
  const bar = ([hits, of]: [number, number]): string =>
    of === 0 ? '' : `${'█'.repeat(Math.ceil((BAR * hits) / of)).padEnd(BAR, '·')} ${hits}/${of}`;
  const row = (time: string, revision: string, cells: string[]): string =>
    `${time.padEnd(22)}${revision.padEnd(10)}${cells.map((cell) => cell.padEnd(BAR + 14)).join('')}`.trimEnd();
  return [
    row(
      'From',
      'Revision',
      measures.map(([name]) => name),
    ),
    ...(points.length > MOST_ROWS ? ['…'] : []),
    ...points.slice(-MOST_ROWS).map((point) =>
      row(
        shortTime(point.since),
        String(point.revision),
        measures.map(([, counts]) => bar(counts(point))),
      ),
    ),
  ].join('\n');
}

const [WIDTH, LEFT, RIGHT, ABOVE, PLOT] = [760, 44, 750, 44, 110];
/** They differ in lightness too, so that they stay apart in grey. */
const [OF_INCIDENT, OF_OTHERS] = ['#d1342a', '#7fa3cf'];

/** An element of SVG, which a page writes out and the console renders. */
export type Shape = [name: string, attributes: Record<string, string | number>, ...inside: (Shape | string)[]];

const rounded = (coordinate: number): number => Math.round(coordinate * 10) / 10;

function text(x: number, y: number, anchor: string, words: string): Shape {
  return ['text', { x: rounded(x), y, 'text-anchor': anchor }, words];
}

/** One measure, with a line for each revision. It stands on `base`. */
function panel({ rates, incident }: Postmortem, counts: Counts, base: number, xOf: (time: number) => number): Shape[] {
  const rated = rates.points.filter((point) => counts(point)[1] > 0);
  const rateOf = (point: Point): number => counts(point)[0] / counts(point)[1];
  const top = [0.02, 0.1, 0.2, 0.5, 1].find((limit) => rated.every((point) => rateOf(point) <= limit))!;
  const grid = [0, 0.5, 1].flatMap((share): Shape[] => [
    ['path', { d: `M${LEFT} ${base - share * PLOT}H${RIGHT}`, stroke: 'currentColor', opacity: 0.15 }],
    text(LEFT - 6, base - share * PLOT + 4, 'end', `${Math.round(share * top * 100)}%`),
  ]);
  // The incident's line is drawn last, and so on top.
  const revisions = [...new Set(rated.map(({ revision }) => revision))].sort(
    (one, other) => Number(one === incident?.revision) - Number(other === incident?.revision),
  );
  const lines = revisions.flatMap((revision): Shape[] => {
    const colour = revision === incident?.revision ? OF_INCIDENT : OF_OTHERS;
    const dots = rated
      .filter((point) => point.revision === revision)
      .map((point) => {
        const [from, to] = [Date.parse(point.since), Date.parse(point.until)];
        const title = `Revision ${revision}: ${counts(point).join(' of ')}`;
        return { from, to, title, cx: rounded(xOf((from + to) / 2)), cy: rounded(base - (PLOT * rateOf(point)) / top) };
      });
    // A line breaks where its revision had no runs.
    const d = dots.map(({ cx, cy, from }, at) => `${dots[at - 1]?.to === from - 1 ? 'L' : 'M'}${cx} ${cy}`).join('');
    return [
      ['path', { d, fill: 'none', stroke: colour, 'stroke-width': 2 }],
      ...dots.map(({ cx, cy, title }): Shape => ['circle', { cx, cy, r: 3, fill: colour }, ['title', {}, title]]),
    ];
  });
  return [...grid, ...lines];
}

/** A panel for each measure, and a mark where the incident's revision came and went. */
export function svgChart(report: Postmortem): Shape {
  const { rates, incident, since, periods } = report;
  const [start, end] = [Date.parse(since), Date.parse(periods.at(-1)?.until ?? report.until)];
  const xOf = (time: number): number => LEFT + ((RIGHT - LEFT) * (time - start)) / Math.max(1, end - start);
  const measures = measuresOf(rates.points);
  const bottom = measures.length * (ABOVE + PLOT);
  const panels = measures.flatMap(([name, counts], index) => {
    const base = (index + 1) * (ABOVE + PLOT);
    return [text(0, base - PLOT - 12, 'start', name), ...panel(report, counts, base, xOf)];
  });
  const moments = [
    { at: incident?.release.time, label: 'released', anchor: 'end' },
    { at: incident?.end?.time, label: incident?.end?.kind === 'replaced' ? 'replaced' : 'withdrawn', anchor: 'start' },
  ];
  const marks = moments.flatMap(({ at = '', label, anchor }): Shape[] => {
    const x = rounded(xOf(Date.parse(at)));
    if (!(x >= LEFT && x <= RIGHT)) return [];
    return [
      ['path', { d: `M${x} 18V${bottom}`, stroke: 'currentColor', opacity: 0.7, 'stroke-dasharray': '3 3' }],
      text(Math.min(Math.max(x, LEFT + 30), RIGHT - 60), 12, anchor, label),
    ];
  });
  const ticks = ['start', 'middle', 'end'].map((anchor, at) => {
    const time = start + ((end - start) * at) / 2;
    return text(xOf(time), bottom + 18, anchor, shortTime(new Date(time).toISOString()));
  });
  const named = incident
    ? { [OF_INCIDENT]: `Revision ${incident.revision}`, [OF_OTHERS]: 'Other revisions' }
    : { [OF_OTHERS]: 'Each revision' };
  const legend = Object.entries(named).flatMap(([fill, name], at): Shape[] => [
    ['circle', { cx: LEFT + at * 130, cy: bottom + 38, r: 4, fill }],
    text(LEFT + at * 130 + 10, bottom + 42, 'start', name),
  ]);
  const frame = { viewBox: `0 0 ${WIDTH} ${bottom + 50}`, fill: 'currentColor', 'font-size': 12 };
  const label = { role: 'img', 'aria-label': 'Rates over time, by revision' };
  return ['svg', { ...frame, ...label }, ...marks, ...panels, ...ticks, ...legend];
}
