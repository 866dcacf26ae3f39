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

/** What the table says of a model. */
interface Listing {
  id: string;
  price: Price;
  /** From this many input tokens on, `price` is not the whole story: a higher tier begins, or each request has a fee. */
  limit: number;
}

function listingOf({ model, model_price: rates, total_price: fee }: GenAiPrices.PriceCalculation): Listing {
  const [input = 0, output = 0, cachedInput] = [rates.input_mtok, rates.output_mtok, rates.cache_read_mtok].map(
    (rate) => (typeof rate === 'object' ? rate.base : rate),
  );
  const tiers = Object.values(rates).flatMap((rate) => (typeof rate === 'object' ? rate.tiers : []));
  const limit = fee > 0 ? 0 : Math.min(...tiers.map(({ start }) => start));
  return { id: model.id, price: { input, output, cachedInput }, limit };
}

/** By model and minute, since the table's prices change only on whole minutes. A look-up takes 12 to 18 µs. */
const listings = new LRUCache<string, { listing?: Listing }>({ max: 1000 });

function listed(model: string, at: Date): Listing | undefined {
  const key = `${Math.floor(at.getTime() / 60_000)} ${model}`;
  if (!listings.has(key)) {
    const found = lookUp({ model, inputTokens: 0, outputTokens: 0 }, at);
    listings.set(key, found ? { listing: listingOf(found) } : {});
  }
  return listings.get(key)?.listing;
}

function costOf(tokens: Tokens, prices: Prices, at: Date): number | null {
  const { model, inputTokens, outputTokens, cachedInputTokens: cached = 0 } = tokens;
  // Its sender counts in some other way, so any price would be a guess.
  if (cached > inputTokens) return null;
  const listing = listed(model, at);
  const own = [model, partsOf(model).name, listing?.id].find((name) => name && Object.hasOwn(prices, name));
  const price = own ? prices[own] : listing?.price;
  if (!price) return null;
  if (!own && inputTokens >= listing!.limit) return lookUp(tokens, at)!.total_price;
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
