import { toJson } from './json.js';
import { messageOf } from './problems.js';
import { isProviderTrouble } from './provider-trouble.js';
import type { Configuration, Mode } from './release.js';

/** Tokens that a model used. The Vercel AI SDK's `usage` and `totalUsage` fit as they are. */
export interface Usage {
  /** The configuration's model by default. */
  model?: string | undefined;
  inputTokens?: number | undefined;
  outputTokens?: number | undefined;
  /** Those of the input tokens that came from the provider's cache. */
  cachedInputTokens?: number | undefined;
  inputTokenDetails?: { cacheReadTokens?: number | undefined } | undefined;
}

/** What a handler is given. */
export interface Run<Input = unknown> {
  readonly id: string;
  readonly agent: string;
  readonly revision: number;
  readonly config: Configuration;
  /** The configuration's instructions, with the variables filled in. */
  readonly instructions: string;
  readonly input: Input;
  readonly mode: Mode;
  /** What the handler's own tools should do with a write. Revline cannot hold them back. */
  readonly writes: 'real' | 'simulated';
  /** Adds a step or a list of steps to the transcript, and tokens to the sums. */
  record(steps: unknown, usage?: Usage): void;
}

export interface ClaimedRun<Input = unknown> extends Run<Input> {
  /** `api`, `schedule`, `webhook`, `case` or `test`. */
  readonly source: string;
  /** An MCP server with the revision's tools, over Streamable HTTP. The token is its bearer. */
  readonly gateway: { readonly url: string; readonly token: string };
  /** Aborts when Revline has ended the run, as after a stop or past a limit. */
  readonly signal: AbortSignal;
}

export type Ending<Output> =
  | { outcome: 'completed'; output: Output; cause?: never }
  | { outcome: 'failed'; output: string; error: unknown; cause?: 'provider' };

export async function endingOf<Output>(work: () => Output): Promise<Ending<Awaited<Output>>> {
  try {
    return { outcome: 'completed', output: await work() };
  } catch (error) {
    return {
      outcome: 'failed',
      output: messageOf(error),
      error,
      ...(isProviderTrouble(error) && { cause: 'provider' }),
    };
  }
}

/** Steps are encoded at once, since frameworks go on changing their lists of messages. */
export function stepsJson(steps: unknown): string[] {
  const list: unknown[] = Array.isArray(steps) ? steps : [steps ?? undefined];
  return list.map(toJson).filter((json) => json !== undefined);
}

/** Undefined if the provider counted nothing. */
export function usageOf({ model }: Configuration, usage?: Usage): Usage | undefined {
  if (!Number.isInteger(usage?.inputTokens) && !Number.isInteger(usage?.outputTokens)) return undefined;
  return {
    model: usage?.model || [model].flat()[0] || 'unknown',
    inputTokens: usage?.inputTokens || 0,
    outputTokens: usage?.outputTokens || 0,
    cachedInputTokens: usage?.inputTokenDetails?.cacheReadTokens || usage?.cachedInputTokens || undefined,
  };
}
