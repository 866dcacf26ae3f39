// Steps that review, release and roll back.
import { Configuration } from '#libs/configuration/schema';
import { rollBack, type Rollback } from '../releases/activation.js';
import { release, type Release } from '../releases/release.js';
import { fork, save } from '../revisions/drafts.js';
import { approve } from '../revisions/review.js';
import { activeRevision, findRevision } from '../revisions/state.js';
import { acknowledge } from '../tools/acknowledgment.js';
import { changePolicy } from '../workspace/decisions.js';
import { by, type Step } from './given.js';
import { agent, candidate, NOTE } from './steps.js';

export const released =
  (revision: number, wanted?: Partial<Release>, name = agent): Step =>
  (context) =>
    release(context, name, revision, { note: NOTE, ...wanted });

/** Forks, saves and releases in one command. */
export const changed = (config?: Partial<Configuration>, wanted?: Partial<Release>, name = agent): Step =>
  function* (context) {
    const revision = yield* fork(context, name);
    const next = candidate({ instructions: `Revision ${revision} of ${name}.`, ...config });
    yield* save(context, name, revision, { candidate: next, baseVersion: 1 });
    yield* release(context, name, revision, { note: NOTE, ...wanted });
  };

export const promoted =
  (wanted?: Partial<Release>, name = agent): Step =>
  (context) =>
    release(context, name, activeRevision(context.state, name).number, { note: NOTE, live: true, ...wanted });

export const rolledBack =
  (rollback: Rollback = {}): Step =>
  (context) =>
    rollBack(context, agent, rollback);

export const reviewRequired: Step = (context) => changePolicy(context, { requireReview: true });

export const approved = (revision: number, name = agent): Step =>
  by('ops-1', (context) => approve(context, name, revision, findRevision(context.state, name, revision).hash));

export const erased = (revision: number): Step =>
  function* ({ state, seal }) {
    const seals = [findRevision(state, agent, revision).config];
    yield { type: 'ContentErased', data: { seals }, seals: { note: seal({ reason: 'It held a secret' }) } };
  };

export const DESTRUCTIVE = { tools: ['crm.delete'] };

export const acknowledged =
  (name = agent): Step =>
  (context) =>
    acknowledge(context, name, DESTRUCTIVE.tools);
