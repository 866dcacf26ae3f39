import { createHash } from 'node:crypto';
import { RevlineError } from './problems.js';

export type Mode = 'dry-run' | 'live';

export interface Configuration {
  /** The template. `run.instructions` has the variables filled in. */
  readonly instructions: string;
  readonly model?: string | readonly string[];
  readonly tools?: readonly string[];
  readonly variables?: Readonly<Record<string, string | null>>;
  readonly parameters?: {
    readonly temperature?: number;
    readonly maxOutputTokens?: number;
    readonly [name: string]: unknown;
  };
  readonly extra?: Readonly<Record<string, unknown>>;
  readonly [field: string]: unknown;
}

/** A value becomes text. Null and undefined are no value. */
export type Variables = Record<string, string | number | boolean | null | undefined>;

export interface Revision {
  number: number;
  config: Configuration | null;
}

export interface Release {
  position: number;
  mode: Mode;
  paused: boolean;
  active: Revision | null;
  rollout: { salt: string; percent: number; candidate: Revision } | null;
}

export function bucketOf(salt: string, unit: string): number {
  return createHash('sha256').update(`${salt}:${unit}`).digest().readUInt32BE() % 10_000;
}

/** The revision that a conversation, or a run without one, is assigned to. */
export function revisionFor({ active, rollout }: Release, unit: string): Revision | null {
  return rollout && bucketOf(rollout.salt, unit) < 100 * rollout.percent ? rollout.candidate : active;
}

export function isWithheld(config: Configuration | null | undefined): boolean {
  return config?.extra?.sourceWithheld === true;
}

export function sourceHidden(agent: string): RevlineError {
  return new RevlineError(
    'source-hidden',
    `The source of "${agent}" is withheld from this token. Use a worker's token.`,
  );
}

/** The values of the declared variables, as text. */
export function valuesFor({ variables }: Configuration, given?: Variables | null): Record<string, string> | undefined {
  if (!variables || !given) return undefined;
  const declared = Object.entries(given).filter(([name]) => Object.hasOwn(variables, name));
  return Object.fromEntries(
    declared.flatMap(([name, value]) => (value === null || value === undefined ? [] : [[name, String(value)]])),
  );
}

/** The instructions with their variables filled in, in one pass, so that a value is never read as a template. */
export function render({ instructions, variables }: Configuration, given?: Record<string, string>): string {
  if (!variables) return instructions;
  const values = { ...variables, ...given };
  const missing = Object.keys(variables).filter((name) => values[name] === null);
  if (missing.length > 0) {
    throw new RevlineError('missing-variable', `The run lacks a value for: ${missing.sort().join(', ')}.`);
  }
  return instructions.replace(/\{\{([^{}]+)\}\}/g, (found, name: string) =>
    Object.hasOwn(variables, name) ? values[name]! : found,
  );
}
