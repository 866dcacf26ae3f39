import { parseArgs } from 'node:util';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    scale: { type: 'string', default: '1' },
    rounds: { type: 'string', default: '3' },
    profile: { type: 'string' },
    histories: { type: 'string' },
    record: { type: 'boolean', default: false },
  },
});

export const settings = {
  scenarios: positionals,
  scale: Number(values.scale),
  rounds: Number(values.rounds),
  /** A folder for the CPU profiles of Revline's processes. */
  profile: values.profile,
  /** A folder that keeps the long logs between runs, since writing them takes minutes. */
  histories: values.histories,
  /** Whether the figures go into docs/reference/benchmarks.md. */
  record: values.record,
};

/** A count or a duration, at the scale of this run. */
export const scaled = (amount) => Math.ceil(amount * settings.scale);

/** Measures the sides in turn, round after round, so that a noisy spell falls on all of them. */
export async function inRounds(sides) {
  const samples = Object.fromEntries(Object.keys(sides).map((side) => [side, []]));
  for (let round = 0; round < settings.rounds; round++) {
    for (const [side, measure] of Object.entries(sides)) samples[side].push(await measure(round));
  }
  return samples;
}
