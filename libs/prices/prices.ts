import { createRequire } from 'node:module';
import type * as GenAiPrices from '@pydantic/genai-prices';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';

const PerMillion = z.number().min(0).max(1_000_000);

/** `prices` in the operator's file: dollars for a million tokens, by model. */
export const Prices = z.record(
  z.string().min(1),
  z.strictObject({
    input: PerMillion.describe('Dollars for a million input tokens.'),
    output: PerMillion.describe('Dollars for a million output tokens.'),
    cachedInput: PerMillion.optional().describe(
      'Dollars for a million cached input tokens. By default they cost what `input` does.',
    ),
  }),
);
export type Prices = z.infer<typeof Prices>;
type Price = Prices[string];

interface Tokens {
  model: string;
  /** The cached ones included. */
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens?: number;
}

/** Nobody hosts these but their makers, so the maker's price holds under any provider's name. */
const CLOSED_MODEL = /^(gpt-(?!oss)|o\d|claude-|gemini-)/;

let table: typeof GenAiPrices | undefined;

/** The table is large, so it is loaded when the first tokens are priced. Nothing here calls its update. */
function lookUp({ model, inputTokens, outputTokens, cachedInputTokens = 0 }: Tokens, timestamp: Date) {
  table ??= createRequire(import.meta.url)('@pydantic/genai-prices') as typeof GenAiPrices;
  const { providerId, name } = partsOf(model);
  const usage = { input_tokens: inputTokens, output_tokens: outputTokens, cache_read_tokens: cachedInputTokens };
  return (
    table.calcPrice(usage, name, { providerId, timestamp }) ??
    (CLOSED_MODEL.test(name) ? table.calcPrice(usage, name, { timestamp }) : null)
  );
}

function partsOf(model: string): { providerId?: string; name: string } {
  const [, providerId, name = model] = /^([^:/]+)[:/](.+)$/.exec(model) ?? [];
  return { providerId, name };
}

/** What the table says of a model. It has no `price` where that has tiers, or a fee for each request. */
interface Listing {
  names: string[];
  isListed: boolean;
  price?: Price;
}

/** By model and minute, since the table's prices change only on whole minutes. A look-up takes 12 to 18 µs. */
const listings = new LRUCache<string, Listing>({ max: 1000 });

function listingOf(model: string, at: Date): Listing {
  const key = `${Math.floor(at.getTime() / 60_000)} ${model}`;
  let listing = listings.get(key);
  if (listing) return listing;
  const listed = lookUp({ model, inputTokens: 0, outputTokens: 0 }, at);
  listing = { names: [model, partsOf(model).name], isListed: listed !== null };
  if (listed) {
    listing.names.push(listed.model.id);
    const rates = listed.model_price;
    if (listed.total_price === 0 && !Object.values(rates).some((rate) => typeof rate === 'object')) {
      const { input_mtok = 0, output_mtok = 0, cache_read_mtok } = rates as Partial<Record<string, number>>;
      listing.price = { input: input_mtok, output: output_mtok, cachedInput: cache_read_mtok };
    }
  }
  listings.set(key, listing);
  return listing;
}

function costOf(tokens: Tokens, prices: Prices, at: Date): number | null {
  const { model, inputTokens, outputTokens, cachedInputTokens: cached = 0 } = tokens;
  // Its sender counts in some other way, so any price would be a guess.
  if (cached > inputTokens) return null;
  const listing = listingOf(model, at);
  const own = listing.names.find((name) => Object.hasOwn(prices, name));
  const price = own === undefined ? listing.price : prices[own];
  if (!price) return listing.isListed ? lookUp(tokens, at)!.total_price : null;
  const { input, output, cachedInput = input } = price;
  return ((inputTokens - cached) * input + cached * cachedInput + outputTokens * output) / 1e6;
}

/** Gives each usage its cost in dollars, at the prices of that time. It is null where the model has no known price. */
export function priced<Usage extends Tokens>(
  usage: Usage | Usage[] | undefined,
  prices: Prices,
  at: number | string,
): (Usage & { cost: number | null })[] | undefined {
  const list = usage === undefined ? [] : Array.isArray(usage) ? usage : [usage];
  if (list.length === 0) return undefined;
  const date = new Date(at);
  return list.map((each) => {
    const cost = costOf(each, prices, date);
    return Object.assign({}, each, { cost: cost && Number(cost.toFixed(12)) });
  });
}
