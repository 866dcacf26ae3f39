import type { PricedUsage, Usage } from '#libs/domain/runs/events';

export function priced(usage: Usage | Usage[] | undefined): PricedUsage[] | undefined {
  return usage && [usage].flat().map((each) => ({ ...each, cost: null }));
}
