import type { Call } from './parts.js';
import { readStep } from './reader.js';

interface Answered {
  call: Call;
  outcome: 'succeeded' | 'failed' | 'unknown';
}

/** Each call, and what its result says. A result answers the earliest open call with its id, or else with its name. */
export function callsWithOutcomes(steps: unknown[]): Answered[] {
  const [all, open]: [Answered[], Set<Answered>] = [[], new Set()];
  for (const part of steps.flatMap(readStep).flatMap(({ parts }) => parts)) {
    if (part.kind === 'call') {
      const made: Answered = { call: part, outcome: 'unknown' };
      all.push(made);
      open.add(made);
    } else if (part.kind === 'result') {
      for (const made of open) {
        const { id, name } = made.call;
        if (id && part.id ? id !== part.id : name !== (part.name ?? name)) continue;
        made.outcome = part.isError ? 'failed' : 'succeeded';
        open.delete(made);
        break;
      }
    }
  }
  return all;
}
