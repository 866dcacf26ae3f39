import type { PricedUsage } from './events.js';

const MODELS_NAMED = 20;

/** All that one run has used. */
export interface UsageSums {
  models: string[];
  inputTokens: number;
  outputTokens: number;
  cachedInputTokens: number;
  /** In dollars. Null once any part has no price, since the rest would pass for the whole. */
  cost: number | null;
}

const NOTHING: UsageSums = { models: [], inputTokens: 0, outputTokens: 0, cachedInputTokens: 0, cost: 0 };

export function addUsage(sums: UsageSums | undefined, more: PricedUsage[] = []): UsageSums | undefined {
  return more.reduce<UsageSums | undefined>(
    ({ models, inputTokens, outputTokens, cachedInputTokens, cost } = NOTHING, each) => ({
      models: models.includes(each.model) ? models : [...models, each.model].slice(0, MODELS_NAMED),
      inputTokens: inputTokens + each.inputTokens,
      outputTokens: outputTokens + each.outputTokens,
      cachedInputTokens: cachedInputTokens + (each.cachedInputTokens ?? 0),
      cost: cost === null || each.cost === null ? null : Math.round((cost + each.cost) * 1e12) / 1e12,
    }),
    sums,
  );
}
