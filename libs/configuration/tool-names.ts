const MAX_LENGTH = 64;
const HASH_LENGTH = 12;
const ALLOWED = /^[\w-]{1,64}$/;
/** The first "__" of the listed name is then the dot, so no two of these are listed alike. */
const PLAIN = /^[a-zA-Z0-9-]+(?:_[a-zA-Z0-9-]+)*\.[\w-]+$/;
const ENDS_LIKE_A_HASH = /_[0-9a-f]{12}$/;

/** FNV-1a, because a browser has no hash that answers at once. */
function hashOf(text: string): string {
  let hash = 0xcbf29ce484222325n;
  for (const byte of new TextEncoder().encode(text)) hash = BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n);
  const folded = BigInt.asUintN(HASH_LENGTH * 4, hash ^ (hash >> 48n));
  return folded.toString(16).padStart(HASH_LENGTH, '0');
}

/**
 * The name under which the gateway lists a tool, since model providers take only `[a-zA-Z0-9_-]{1,64}`: `crm.find` is
 * `crm__find`. A name that would lose something on the way ends in a hash of the whole. One that fits already is kept.
 */
export function listedName(catalogName: string): string {
  if (ALLOWED.test(catalogName)) return catalogName;
  const joined = catalogName.replace('.', '__');
  if (PLAIN.test(catalogName) && ALLOWED.test(joined) && !ENDS_LIKE_A_HASH.test(joined)) return joined;
  const stem = joined.replace(/[^\w-]/gu, '_').slice(0, MAX_LENGTH - HASH_LENGTH - 1);
  return `${stem}_${hashOf(catalogName)}`;
}

/** Providers refuse a dot, so a transcript has the gateway's name for a tool, perhaps after its MCP server's. */
export function toolNamer(tools: string[]): (called: string) => string {
  const names = new Map([
    ...tools.flatMap((tool) => [[tool.replaceAll('.', '_'), tool] as const, [listedName(tool), tool] as const]),
    ...tools.map((tool) => [tool, tool] as const),
  ]);
  return (called) => names.get(called) ?? names.get(called.replace(/^mcp__.+?__/, '')) ?? called;
}
