// A chart holds only numbers, times and fixed words, so nothing in it needs escaping.
import type { Postmortem } from '#libs/api/routes/audit/postmortem';
import { shortTime } from './words.js';

type Point = Postmortem['rates']['points'][number];

const MEASURES: Record<string, (point: Point) => [hits: number, of: number]> = {
  Failed: ({ failed, runs }) => [failed, runs],
  'With issues': ({ withIssues, evaluated }) => [withIssues, evaluated],
};

function measuresOf(points: Point[]): [string, (typeof MEASURES)[string]][] {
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

const text = (x: number, y: number, anchor: string, words: string, more = ''): string =>
  `<text x="${x.toFixed(1)}" y="${y}" text-anchor="${anchor}"${more}>${words}</text>`;

/** A panel for each measure, with a line for each revision, and a mark where the incident's revision came and went. */
export function svgChart({ rates: { points }, incident, since, periods }: Postmortem): string {
  const [start, end] = [Date.parse(since), Date.parse(periods.at(-1)?.until ?? points.at(-1)!.until)];
  const xOf = (time: number): number => LEFT + ((RIGHT - LEFT) * (time - start)) / Math.max(1, end - start);
  const measures = measuresOf(points);
  const bottom = measures.length * (ABOVE + PLOT);
  // The incident's line is drawn last, and so on top.
  const revisions = [...new Set(points.map(({ revision }) => revision))].sort(
    (one, other) => Number(one === incident?.revision) - Number(other === incident?.revision),
  );

  const panels = measures.flatMap(([name, counts], panel) => {
    const base = (panel + 1) * (ABOVE + PLOT);
    const rated = points.filter((point) => counts(point)[1] > 0);
    const rateOf = (point: Point): number => counts(point)[0] / counts(point)[1];
    const top = [0.02, 0.1, 0.2, 0.5, 1].find((limit) => rated.every((point) => rateOf(point) <= limit))!;
    const grid = [0, 0.5, 1].map(
      (share) =>
        `<path d="M${LEFT} ${base - share * PLOT}H${RIGHT}" stroke="currentColor" opacity=".15"/>` +
        text(LEFT - 6, base - share * PLOT + 4, 'end', `${Math.round(share * top * 100)}%`),
    );
    const lines = revisions.map((revision) => {
      const colour = revision === incident?.revision ? OF_INCIDENT : OF_OTHERS;
      const dots = rated
        .filter((point) => point.revision === revision)
        .map((point) => ({
          x: xOf((Date.parse(point.since) + Date.parse(point.until)) / 2).toFixed(1),
          y: (base - (PLOT * rateOf(point)) / top).toFixed(1),
          title: `<title>Revision ${revision}: ${counts(point).join(' of ')}</title>`,
          since: Date.parse(point.since),
          until: Date.parse(point.until),
        }));
      // A line breaks where its revision had no runs.
      const path = dots.map(({ x, y, since: from }, at) => `${dots[at - 1]?.until === from - 1 ? 'L' : 'M'}${x} ${y}`);
      const circles = dots.map(
        ({ x, y, title }) => `<circle cx="${x}" cy="${y}" r="3" fill="${colour}">${title}</circle>`,
      );
      return `<path d="${path.join('')}" fill="none" stroke="${colour}" stroke-width="2"/>${circles.join('')}`;
    });
    return [text(0, base - PLOT - 12, 'start', name, ' font-weight="bold"'), ...grid, ...lines];
  });

  const moments = [
    { at: incident?.release.time, label: 'released', anchor: 'end' },
    { at: incident?.end?.time, label: incident?.end?.kind === 'replaced' ? 'replaced' : 'withdrawn', anchor: 'start' },
  ];
  const marks = moments.flatMap(({ at = '', label, anchor }) => {
    const x = xOf(Date.parse(at));
    if (!(x >= LEFT && x <= RIGHT)) return [];
    const line = `<path d="M${x.toFixed(1)} 18V${bottom}" stroke="currentColor" opacity=".7" stroke-dasharray="3 3"/>`;
    return line + text(Math.min(Math.max(x, LEFT + 30), RIGHT - 60), 12, anchor, label);
  });
  const ticks = ['start', 'middle', 'end'].map((anchor, at) => {
    const time = start + ((end - start) * at) / 2;
    return text(xOf(time), bottom + 18, anchor, shortTime(new Date(time).toISOString()));
  });
  const legend = [
    ...(incident ? [[OF_INCIDENT, `Revision ${incident.revision}`]] : []),
    [OF_OTHERS, incident ? 'Other revisions' : 'Each revision'],
  ].map(
    ([colour, name], at) =>
      `<circle cx="${LEFT + at * 130}" cy="${bottom + 38}" r="4" fill="${colour}"/>${text(LEFT + at * 130 + 10, bottom + 42, 'start', name!)}`,
  );
  return [
    `<svg viewBox="0 0 ${WIDTH} ${bottom + 50}" fill="currentColor" font-size="12" role="img" aria-label="Rates over time, by revision">`,
    ...[...marks, ...panels, ...ticks, ...legend],
    '</svg>',
  ].join('\n');
}
