import { Writer } from '#libs/writer/writer';

/** With the file of the writer that does it. That of a simulated crash never ends. */
const inFlight = new Map<Promise<unknown>, string>();

for (const method of ['submit', 'head'] as const) {
  const real = Writer.prototype[method];
  Object.defineProperty(Writer.prototype, method, {
    value(this: Writer, ...args: unknown[]) {
      const work = Reflect.apply(real, this, args);
      const ended = Promise.allSettled([work]).then(() => inFlight.delete(ended));
      inFlight.set(ended, this['options'].path);
      return work;
    },
  });
}

/** Waits for what the writers of a data folder are asking of their store, and says whether there was anything. */
export async function finishWorkInFlight(data: string) {
  const own = [...inFlight].filter(([, path]) => path.startsWith(data));
  return (await Promise.all(own.map(([work]) => work))).length > 0;
}
