import { Writer } from '#libs/writer/writer';

const inFlight = new Set<Promise<unknown>>();

for (const method of ['submit', 'head'] as const) {
  const real = Writer.prototype[method];
  Object.defineProperty(Writer.prototype, method, {
    value(this: Writer, ...args: unknown[]) {
      const work = Reflect.apply(real, this, args);
      const ended = Promise.allSettled([work]).then(() => inFlight.delete(ended));
      inFlight.add(ended);
      return work;
    },
  });
}

/** Waits for what the writers in this process are asking of their stores, and says whether there was anything. */
export async function finishWorkInFlight() {
  return (await Promise.all(inFlight)).length > 0;
}
