import canonicalize from 'canonicalize';
import { z } from 'zod';
import { LIMITS } from './limits.js';
import { type Configuration, type Criterion, Severity } from './schema.js';
import { successCriteria } from './success-criteria.js';

/** What an entry says of a criterion. */
export const ManifestCriterion = z.object({
  id: z.string(),
  severity: Severity,
  by: z.enum(['check', 'judge']).optional().describe('Missing if it names neither.'),
});
export type ManifestCriterion = z.infer<typeof ManifestCriterion>;

export function forManifest({ id = '', severity = 'medium', check, judge }: Criterion): ManifestCriterion {
  return { id, severity, ...((check ?? judge) && { by: check ? 'check' : 'judge' }) };
}

export function criterionId({ text, check }: Criterion, digest: (text: string) => string): string {
  return digest(canonicalize({ text, check }) ?? '').slice(0, 16);
}

/**
 * Gives a configuration its criteria, with their ids. Derived ones that come back as they were read are derived
 * afresh, so they follow the instructions. Once a client changes one or adds its own, the list is the client's.
 */
export function withCriteria(config: Configuration, digest: (text: string) => string): Configuration {
  const idOf = (criterion: Criterion): string => criterionId(criterion, digest);
  const isAsDerived = (criterion: Criterion): boolean => {
    const { derived, id = idOf(criterion), severity = 'medium', check, judge } = criterion;
    return derived === true && id === idOf(criterion) && severity === 'medium' && !check && !judge;
  };
  const { criteria: sent = [], ...rest } = config;
  const criteria: Criterion[] = sent.every(isAsDerived)
    ? successCriteria(config.instructions)
        // One past the limit is enough to refuse the save.
        .slice(0, LIMITS.listItems + 1)
        .map((text) => ({ text, derived: true }))
    : sent.map(({ derived, ...listed }) => listed);
  if (criteria.length === 0) return sent.length === 0 ? config : rest;
  return {
    ...config,
    criteria: criteria.map((each) => ({ ...each, id: idOf(each), severity: each.severity ?? 'medium' })),
  };
}
