import type * as api from '#libs/api/routes/runs';
import { LIMITS } from '#libs/configuration/limits';
import { missingValues, render, renderedLength } from '#libs/configuration/variables';
import { sealed } from '#libs/domain/kernel/sealed';
import { end, type Ending } from '#libs/domain/runs/ending';
import { findRun, isOpen } from '#libs/domain/runs/state';
import { presentRun } from '#projections/runs/present';
import type { Preparation, SystemContext } from '../../platform/bus/endpoint.js';

type Values = Record<string, string>;
type Template = NonNullable<api.Claim['config']>;

function failureOf(config: Template, values: Values): Ending | undefined {
  const missing = missingValues(config, values);
  if (missing.length > 0) {
    const output = `The run has no value for what its revision requires: ${missing.join(', ')}. Give each in "variables".`;
    return { outcome: 'failed', reason: 'missing-variable', output };
  }
  if (renderedLength(config, values) <= LIMITS.renderedCharacters) return undefined;
  const output = `With its variables, the instructions would be longer than the limit of ${LIMITS.renderedCharacters} characters.`;
  return { outcome: 'failed', reason: 'limit-instructions', output };
}

/**
 * Adds the instructions, filled in, to a claim. Where they cannot be, it fails the run and gives null, so that no worker
 * gets it. This follows the claim's commit, since a decision sees no text.
 */
export async function withInstructions<Claimed extends api.Run & Partial<api.Claim>>(
  { run }: SystemContext,
  claim: Claimed | null,
): Promise<Claimed | null> {
  if (!claim?.config?.variables) return claim;
  const values = claim.variables ?? {};
  const failure = failureOf(claim.config, values);
  if (!failure) return { ...claim, instructions: render(claim.config, values) };
  await run('@server', function* (context) {
    const claimed = findRun(context.state, claim.id);
    if (isOpen(claimed)) yield* end(context, claimed, failure);
  });
  return null;
}

/** Whoever claims a run with its request gets the run as it failed, with no lease and no configuration. */
export async function withInstructionsOrFailed(context: SystemContext, requested: api.Run): Promise<api.Run> {
  const { content, writer } = context.workspace;
  const claim = await withInstructions(context, requested);
  return claim ?? content.open<api.Run>(presentRun(writer.state, findRun(writer.state, requested.id)));
}

/** A replay keeps the values that it is not given, so that a variable can be added to it. */
export async function replayedValues(
  { rely, content }: Preparation,
  { replayOf, variables }: { replayOf?: string; variables?: Values },
): Promise<Values | undefined> {
  if (replayOf === undefined || !variables) return variables;
  const seal = rely((state) => findRun(state, replayOf).labels?.seals.variables);
  return { ...(await content.open<Values | null>(sealed<Values>(seal))), ...variables };
}
