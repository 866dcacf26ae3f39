/** Something wrong with an export. `position` is where it shows, if that can be told. */
export class Fault extends Error {
  constructor(
    problem: string,
    readonly position?: number,
  ) {
    super(position === undefined ? problem : `Position ${position}: ${problem}`);
  }
}

/** Inside the check of one event, whose position the caller adds. */
export function must(holds: unknown, problem: string): asserts holds {
  if (!holds) throw new Fault(problem);
}
