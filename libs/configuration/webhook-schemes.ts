export const SCHEMES = ['standard', 'github', 'stripe', 'slack', 'shopify', 'zendesk'] as const;

/** These senders take any secret, so Revline can make it. The others make their own. */
export function takesOurSecret(scheme: (typeof SCHEMES)[number]): boolean {
  return scheme === 'standard' || scheme === 'github';
}
