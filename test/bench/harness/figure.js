export function quantile(samples, fraction) {
  const sorted = [...samples].sort((left, right) => left - right);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))];
}

export const median = (samples) => quantile(samples, 0.5);

const digits = (value) => value.toLocaleString('en', { maximumSignificantDigits: 3 });

function spread(samples, unit) {
  const range = samples.length > 1 ? ` (${digits(Math.min(...samples))}–${digits(Math.max(...samples))})` : '';
  return `${digits(median(samples))} ${unit}${range}`;
}

/**
 * One row of the table. With a `reference: { name, samples }` the target holds for the ratio of the medians, and
 * without one for the median itself. A `ceiling` is a second target, for the median beside such a ratio.
 */
export function figure({ work, unit, samples, reference, atLeast, atMost, ceiling }) {
  const value = reference ? median(samples) / median(reference.samples) : median(samples);
  const inUnit = reference ? '' : ` ${unit}`;
  const targets = [
    atLeast !== undefined && { text: `≥ ${atLeast}${inUnit}`, met: value >= atLeast },
    atMost !== undefined && { text: `≤ ${atMost}${inUnit}`, met: value <= atMost },
    ceiling !== undefined && { text: `≤ ${ceiling} ${unit}`, met: median(samples) <= ceiling },
  ].filter(Boolean);
  const cells = [
    work,
    spread(samples, unit),
    reference ? `${reference.name}: ${spread(reference.samples, unit)}` : '',
    reference ? digits(value) : '',
    targets.map(({ text, met }) => `${text}, ${met ? 'met' : 'MISSED'}`).join('; '),
  ];
  return { row: `| ${cells.join(' | ')} |`, met: targets.every(({ met }) => met) };
}

/** How long some work takes, in milliseconds. */
export async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The median time of some work that is done again and again, one at a time. */
export async function medianTime(count, work) {
  const times = [];
  for (let index = 0; index < count; index++) times.push(await timed(() => work(index)));
  return median(times);
}
