import type { CallOptions, Client } from '#libs/api/client';
import { clientRoutes } from '#libs/api/client-routes';

type Method = (input: unknown, options?: CallOptions) => Promise<unknown>;

/** `randomUUID` is missing from a page that is served without TLS. */
const newKey = (): string => crypto.getRandomValues(new Uint32Array(4)).join('-');

/** A file's bytes are too many to spell out, so a checksum stands for them. */
const withoutBytes = (_: string, value: unknown): unknown =>
  value instanceof Uint8Array ? value.reduce((sum, byte) => (sum * 31 + byte) | 0, value.length) : value;

/**
 * What one button or form is trying to do. Until that has succeeded, a request that is made again keeps its
 * Idempotency-Key, so whatever went through is not done twice.
 */
export class Intent {
  private readonly keys = new Map<string, string>();

  async attempt<Result>(client: Client, change: (client: Client) => Promise<Result>): Promise<Result> {
    const made = new Set<string>();
    const keyOf = (request: string): string => {
      // One attempt may make the same request twice, and mean it.
      if (made.has(request)) return keyOf(`${request}+`);
      // An attempt that starts differently is a new intent.
      if (made.size === 0 && !this.keys.has(request)) this.keys.clear();
      made.add(request);
      if (!this.keys.has(request)) this.keys.set(request, newKey());
      return this.keys.get(request)!;
    };
    const methods = Object.entries(client as Record<string, Method>).map(([name, method]): [string, Method] => [
      name,
      clientRoutes[name]?.method === 'GET'
        ? method
        : (input, options) =>
            method(input, { idempotencyKey: keyOf(name + JSON.stringify(input, withoutBytes)), ...options }),
    ]);
    const result = await change(Object.fromEntries(methods) as Client);
    this.keys.clear();
    return result;
  }
}
