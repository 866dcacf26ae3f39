import { ADMIN_TOKEN, type TestServer } from './server.js';

/** Each sample of /metrics, by its name and labels. */
export async function metricsOf({ url }: TestServer): Promise<Record<string, number>> {
  const text = await (await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${ADMIN_TOKEN}` } })).text();
  return Object.fromEntries(Array.from(text.matchAll(/^(\w\S*) (\S+)$/gm), ([, name, value]) => [name, Number(value)]));
}
