import { useState } from 'react';
import { ProblemError } from '#libs/api/client';
import type { Problem } from '#libs/api/problem';
import { type Fault, listFaults } from '#libs/configuration/faults';
import { sentence } from '#libs/wording/words';

export function problemOf(error: unknown): Problem | undefined {
  return error instanceof ProblemError ? error.problem : undefined;
}

export function faultsIn(error: unknown): Fault[] {
  return problemOf(error)?.errors ?? [];
}

const stepsOf = (path: string): string[] => path.match(/[^.[\]"]+/g) ?? [];

/** "config.tools[2]" is "Tools, item 3". */
function inWords(path: string): string {
  const steps = stepsOf(path.replace(/^config\b/, ''));
  const words = steps.map((step) => (/^\d+$/.test(step) ? `item ${Number(step) + 1}` : step));
  return sentence(words.join(', '));
}

/** The error's message, with these faults in place of those that it lists. */
function detailOf(error: Error, faults: Fault[]): string {
  const listStart = error.message.indexOf(listFaults(faultsIn(error).slice(0, 1)));
  return listStart < 0 ? error.message : `${error.message.slice(0, listStart)}${listFaults(faults)}.`;
}

/** `labels` has the names that a form gives its fields. */
export function explain(error: Error, labels: Record<string, string | undefined> = {}): string {
  // That is how fetch fails.
  if (error instanceof TypeError)
    return 'The server could not be reached, or its answer was lost. It is safe to try again.';
  const faults = faultsIn(error);
  if (faults.length === 0) return error.message;
  const worded = faults.map(({ path, message }) => ({
    path: labels[stepsOf(path)[0] ?? ''] ?? inWords(path),
    message,
  }));
  return detailOf(error, worded);
}

function valueAt(values: unknown, path: string): string | undefined {
  // A form holds as text what the server reads as a list, so a path may end early.
  const step = (value: unknown, key: string): unknown =>
    typeof value === 'object' && value !== null ? (value as Record<string, unknown>)[key] : value;
  return JSON.stringify(stepsOf(path).reduce(step, values));
}

/**
 * What is left of an error as the person goes on editing. `values` has the shape of what was sent. A fault goes once
 * its own field changes, and one that is at no field goes with any change.
 */
export function useUnmended(error: Error | null | undefined, values: object): Error | undefined {
  const [refused, setRefused] = useState({ error, values });
  if (refused.error !== error) setRefused({ error, values });
  if (!error) return undefined;
  const stands = (path: string): boolean => {
    const at = (valueAt(refused.values, path) ?? valueAt(values, path)) === undefined ? '' : path;
    return valueAt(refused.values, at) === valueAt(values, at);
  };
  const problem = problemOf(error);
  if (!problem?.errors?.length) return stands('') ? error : undefined;
  const errors = problem.errors.filter(({ path }) => stands(path));
  return errors.length > 0 ? new ProblemError({ ...problem, errors, detail: detailOf(error, errors) }) : undefined;
}
