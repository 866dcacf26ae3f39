import { createRequire } from 'node:module';
import type * as GenAiPrices from '@pydantic/genai-prices';
import { z } from 'zod';

const PerMillion = z.number().min(0).max(1_000_000);

/** `prices` in the operator's file: dollars for a million tokens, by model. */
export const Prices = z.record(
  z.string().min(1),
  z.strictObject({ input: PerMillion, output: PerMillion, cachedInput: PerMillion.optional() }),
);
export type Prices = z.infer<typeof Prices>;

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
function lookUp(usage: GenAiPrices.Usage, model: string, options: GenAiPrices.PriceOptions) {
  table ??= createRequire(import.meta.url)('@pydantic/genai-prices') as typeof GenAiPrices;
  return table.calcPrice(usage, model, options);
}

function costOf(tokens: Tokens, prices: Prices, timestamp: Date): number | null {
  const { model, inputTokens, outputTokens, cachedInputTokens: cached = 0 } = tokens;
  // Its sender counts in some other way, so any price would be a guess.
  if (cached > inputTokens) return null;
  const byOperator = (name: string | undefined): number | undefined => {
    const price = name !== undefined && Object.hasOwn(prices, name) ? prices[name] : undefined;
    if (!price) return undefined;
    const { input, output, cachedInput = input } = price;
    return ((inputTokens - cached) * input + cached * cachedInput + outputTokens * output) / 1e6;
  };
  const [, providerId, name = model] = /^([^:/]+)[:/](.+)$/.exec(model) ?? [];
  const own = byOperator(model) ?? byOperator(name);
  if (own !== undefined) return own;
  const usage = { input_tokens: inputTokens, output_tokens: outputTokens, cache_read_tokens: cached };
  const listed =
    lookUp(usage, name, { providerId, timestamp }) ??
    (CLOSED_MODEL.test(name) ? lookUp(usage, name, { timestamp }) : null);
  return byOperator(listed?.model.id) ?? listed?.total_price ?? null;
}

/** Gives each usage its cost in dollars, at the prices of that time. It is null where the model has no known price. */
export function priced<Usage extends Tokens>(
  usage: Usage | Usage[] | undefined,
  prices: Prices,
  at: number | string,
): (Usage & { cost: number | null })[] | undefined {
  const list = usage === undefined ? [] : Array.isArray(usage) ? usage : [usage];
  if (list.length === 0) return undefined;
  return list.map((each) => {
    const cost = costOf(each, prices, new Date(at));
    return { ...each, cost: cost && Number(cost.toFixed(12)) };
  });
}
