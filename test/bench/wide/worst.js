import { figure } from '../harness/figure.js';

const SHOWN = 4;

const most = (items, by) => items.toSorted((one, other) => by(other) - by(one));

/**
 * Rows for the work that is slowest against what it needs, and for that which a long history slows most.
 * `timeAll` gives a `{ work, milliseconds, needs }` for each piece of work, where `needs` measures the reference.
 * There is too much work for several rounds.
 */
export async function* worstOf(kind, { small, large }, timeAll) {
  const few = await timeAll(small);
  const many = [];
  for (const [index, each] of (await timeAll(large)).entries())
    many.push({ ...each, needs: await each.needs(), onSmall: few[index].milliseconds });
  const row = (work, milliseconds, name, reference) =>
    figure({ work, unit: 'ms', samples: [milliseconds], reference: { name, samples: [reference] } });

  for (const { work, milliseconds, needs } of most(many, (it) => it.milliseconds / it.needs).slice(0, SHOWN))
    yield row(work, milliseconds, 'what it needs', needs);
  const [{ work, milliseconds, onSmall }] = most(many, (it) => it.milliseconds - it.onSmall);
  yield row(`Of ${many.length}, the ${kind} that history slows most: ${work}`, milliseconds, 'without', onSmall);
}
