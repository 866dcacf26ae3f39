import { ProblemError } from '#libs/api/client';
import type { Problem } from '#libs/api/problem';
import type { Fault } from '#libs/configuration/faults';

export function problemOf(error: unknown): Problem | undefined {
  return error instanceof ProblemError ? error.problem : undefined;
}

export function faultsIn(error: unknown): Fault[] {
  return problemOf(error)?.errors ?? [];
}

export function explain(error: Error): string {
  // That is how fetch fails.
  return error instanceof TypeError ? 'The server could not be reached. Check the connection.' : error.message;
}
