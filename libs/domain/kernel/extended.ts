/**
 * `{ ...base, ...more }`, for code that runs for every event or request. On Node 20 a literal that opens with a spread
 * and then gains a field takes microseconds, many times what this does. So does `Object.assign({}, …)` of a record with
 * as many fields as a run, since V8 makes a hash table of it.
 */
export function extended<Base extends object, More extends object>(
  base: Base,
  more: More,
): Omit<Base, keyof More> & More {
  return { __proto__: Object.prototype, ...base, ...more };
}
