import { z } from 'zod';

export const Fault = z
  .object({ path: z.string().describe('Such as "config.tools[2]".'), message: z.string() })
  .meta({ id: 'Fault' });
export type Fault = z.infer<typeof Fault>;

/** One fault for each issue, and for each unknown field by name. */
export function faultsOf(error: z.ZodError, at: PropertyKey[] = []): Fault[] {
  return error.issues.flatMap((issue) =>
    issue.code === 'unrecognized_keys'
      ? issue.keys.map((key) => faultAt([...at, ...issue.path, key], 'Not known here'))
      : [faultAt([...at, ...issue.path], issue.message)],
  );
}

/** A path holds the sender's own keys, which may be of any length. */
const LONGEST_PATH = 300;

export function faultAt(path: PropertyKey[], message: string): Fault {
  return { path: z.core.toDotPath(path).slice(0, LONGEST_PATH).toWellFormed(), message };
}

const MOST_LISTED = 20;

export function listFaults(faults: Fault[]): string {
  const listed = faults.slice(0, MOST_LISTED).map(({ path, message }) => (path ? `${path}: ${message}` : message));
  const more = faults.length - listed.length;
  return `${listed.join('; ')}${more > 0 ? `; and ${more} more` : ''}`;
}
