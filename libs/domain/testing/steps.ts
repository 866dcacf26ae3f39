// The steps that the stories of many slices share. Their agent is "refunds".
import { toCandidate } from '#libs/configuration/candidate';
import type { Configuration } from '#libs/configuration/schema';
import { createAgent } from '../releases/activation.js';
import { release } from '../releases/release.js';
import { fork, save } from '../revisions/drafts.js';
import { digest, type Step } from './given.js';

export const agent = 'refunds';
export const NOTE = { name: 'A change', description: 'For a story' };

export const candidate = (config: Partial<Configuration> = {}) =>
  toCandidate({ instructions: 'Refund small orders.', ...config }, digest);

/** With revision 1 active, in dry run. */
export const anAgent =
  (config?: Partial<Configuration>, name = agent): Step =>
  (context) =>
    createAgent(context, name, candidate(config), { note: NOTE });

/** Forks the active revision and saves it, by default with instructions that no other revision has. */
export const drafted = (config?: Partial<Configuration>): Step =>
  function* (context) {
    const revision = yield* fork(context, agent);
    const changed = candidate({ instructions: `Revision ${revision}.`, ...config });
    yield* save(context, agent, revision, { candidate: changed, baseVersion: 1 });
  };

export const activated =
  (revision: number, replaces?: number): Step =>
  (context) =>
    release(context, agent, revision, { note: NOTE, replaces });
