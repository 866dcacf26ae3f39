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
 * without one for the median itself.
 */
export function figure({ work, unit, samples, reference, atLeast, atMost }) {
  const value = reference ? median(samples) / median(reference.samples) : median(samples);
  const bound = atLeast ?? atMost;
  const met = bound === undefined ? undefined : atLeast === undefined ? value <= atMost : value >= atLeast;
  const target = `${atLeast === undefined ? '≤' : '≥'} ${bound}${reference ? '' : ` ${unit}`}, ${met ? 'met' : 'MISSED'}`;
  const cells = [
    work,
    spread(samples, unit),
    reference ? `${reference.name}: ${spread(reference.samples, unit)}` : '',
    reference ? digits(value) : '',
    bound === undefined ? '' : target,
  ];
  return { row: `| ${cells.join(' | ')} |`, met };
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
