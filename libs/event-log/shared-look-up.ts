import { setImmediate as nextTurn } from 'node:timers/promises';

/** Callers that wait together share one look-up. One that is already under way may be too old, so they take the next. */
export function sharedLookUp<Value>(lookUp: () => Promise<Value>): () => Promise<Value> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<Value> | undefined;
  return () => {
    if (!next) {
      const shared = running.then(nextTurn).then(() => {
        next = undefined;
        return lookUp();
      });
      running = shared.catch(() => undefined);
      next = shared;
    }
    return next;
  };
}
