import { Severity } from '#libs/configuration/schema';
import type { ManifestCriterion } from '#libs/configuration/criteria';
import { isLeftOut } from '#libs/domain/evaluations/picking';
import { criteriaOf } from '#libs/domain/evaluations/state';
import type { Fold } from '#libs/domain/kernel/fold';
import { recorded, type RecordReader, type Records, type Table, update } from '#libs/domain/kernel/state';
import { isProduction, type Run, runs, whenRunEnds } from '#libs/domain/runs/state';

/** A run in this view, with as much of its verdicts as lists filter by. */
export interface JudgedRun extends Run {
  /** Only of a completed run with criteria: UNJUDGED, NOT_PICKED, or the severities that it missed, with commas between them. */
  verdict?: string;
  /** The criteria that still lack a verdict, once any has one. */
  open?: string[];
  missed?: string[];
}

export const judgedRuns = runs as Table<[id: string], JudgedRun>;

export const UNJUDGED = 'unjudged';
const NOT_PICKED = 'not-picked';

/** Every set of severities that an evaluated run can have missed. */
export const SEVERITY_SETS = Severity.options.reduce<Severity[][]>(
  (sets, severity) => [...sets, ...sets.map((set) => [...set, severity])],
  [[]],
);

/** Undefined unless it is evaluated. */
export function severitiesOf({ verdict }: JudgedRun): Severity[] | undefined {
  return SEVERITY_SETS.find((set) => set.join() === verdict);
}

function criteriaOfRun(state: RecordReader, { agent, pin, source, added }: Run): ManifestCriterion[] {
  return pin && source !== 'internal' ? criteriaOf(state, { agent, ...pin, added }) : [];
}

export const judgingFold: Fold = {
  ...whenRunEnds<Records>((state, { data: { run, outcome } }) => {
    if (outcome !== 'completed') return;
    const ended = recorded(state, runs, [run]);
    const { agent, pin, labels } = ended;
    if (!pin || criteriaOfRun(state, ended).length === 0) return;
    const drawn = { run, agent, ...pin, production: isProduction(ended), conversation: labels?.hashes?.conversation };
    update(state, judgedRuns, [run], { verdict: isLeftOut(state, drawn) ? NOT_PICKED : UNJUDGED });
  }),
  RunEvaluated(state, { data }) {
    const run = recorded(state, judgedRuns, [data.run]);
    const criteria = criteriaOfRun(state, run);
    const given = new Map(data.verdicts.map(({ criterion, passed }) => [criterion, passed]));
    const open = (run.open ?? criteria.map(({ id }) => id)).filter((id) => !given.has(id));
    const missed = criteria.filter(({ id }) => (given.has(id) ? !given.get(id) : run.missed?.includes(id)));
    const severities = Severity.options.filter((each) => missed.some(({ severity }) => severity === each));
    const verdict = open.length > 0 ? run.verdict : severities.join();
    update(state, judgedRuns, [run.id], { verdict, open, missed: missed.map(({ id }) => id) });
  },
};
