import type { Role } from '../access/roles.js';
import { evaluate } from '../evaluations/decisions.js';
import { criteriaOf, evaluations } from '../evaluations/state.js';
import type { Context } from '../kernel/decision.js';
import { recorded } from '../kernel/state.js';
import { finish } from '../runs/reporting.js';
import { findRun } from '../runs/state.js';
import { claimRun } from '../scheduling/claiming.js';
import { advanceTrial, cancelTrial } from '../trials/concluding.js';
import { startTrial, type TrialRequest } from '../trials/starting.js';
import { findTrial } from '../trials/state.js';
import { digest, step, type Step, withId } from './given.js';
import { agent, anAgent, candidate, drafted } from './steps.js';

export const trial = 'trial-1';
export const criteria = [{ text: 'Cites the order' }, { text: 'Is polite' }];
export const [CITES, POLITE] = candidate({ criteria }).manifest.criteria.map(({ id }) => id);
export const aDraft = [anAgent({ criteria }), drafted({ criteria })];
export const examples = (count: number) => Array.from({ length: count }, (_, input) => ({ input }));

export type Options = Partial<TrialRequest> & { id?: string; role?: Role; revision?: number; name?: string };
export const tried = (
  size = 1,
  { id = trial, role = 'editor', revision = 2, name = agent, ...request }: Options = {},
) =>
  withId(id, (context) =>
    startTrial(context, { name: context.actor, role }, name, revision, {
      examples: examples(size),
      examplesHash: digest('examples'),
      ...request,
    }),
  );

/** What a run misses, by its side, its example and its round. */
export type Behaviour = (place: { side: string; example: number; round: number }) => string[] | 'fails';
export const good: Behaviour = () => [];
export const breaks: Behaviour = ({ side, example }) => (side === 'candidate' && example === 0 ? [CITES] : []);

/** A worker and an evaluator, until the trial has no more runs. */
export const played = (behave: Behaviour, id = trial): Step =>
  function* (context: Context) {
    const { state } = context;
    while (!findTrial(state, id).end) {
      const claiming = claimRun(context, {});
      let [next, place] = [claiming.next(), undefined];
      for (; !next.done; next = claiming.next()) {
        if (next.value.type === 'RunRequested') place = next.value.data.trial;
        yield next.value;
      }
      if (next.value === null) {
        yield* advanceTrial(context, id);
        continue;
      }
      const [run, missed] = [next.value, behave(place!)];
      yield* finish(context, findRun(state, run), { outcome: missed === 'fails' ? 'failed' : 'completed' });
      const all = missed === 'fails' ? [] : criteriaOf(state, recorded(state, evaluations, [run]));
      const verdicts = all.map(({ id }) => ({ criterion: id, passed: !missed.includes(id) }));
      if (verdicts.length > 0) yield* evaluate(context, run, verdicts);
    }
  };

export const advanced = step(advanceTrial, trial);
export const cancelled = step(cancelTrial, trial);
