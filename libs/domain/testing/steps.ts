// The steps that the stories of many slices share. Their agent is "refunds".
import { toCandidate } from '#libs/configuration/candidate';
import { Configuration } from '#libs/configuration/schema';
import { addMember } from '../access/decisions.js';
import { Role } from '../access/roles.js';
import { changeSettings, pause, returnToDryRun } from '../agents/decisions.js';
import { Settings } from '../agents/settings.js';
import { erase, type Erasure } from '../audit/decisions.js';
import { storeFile } from '../files/decisions.js';
import { Seal } from '../kernel/sealed.js';
import type { StateReader } from '../kernel/state.js';
import { createAgent } from '../releases/activation.js';
import { createStagingCopy } from '../releases/staging.js';
import { fork, save } from '../revisions/drafts.js';
import { resume } from '../revisions/intact.js';
import { digest, step, type Step, withId } from './given.js';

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

/** With a token whose id and hash are the member's name. */
export const aMember = (member: string, role: Role, agents?: string[]) =>
  withId(member, step(addMember, { member, role, agents }, { hash: member }));

export const aStagingCopy = step(createStagingCopy, agent, 'copy');
export const paused = step(pause, agent);
export const resumed = step(resume, agent);
export const backInDryRun = step(returnToDryRun, agent);
export const settings = (wanted: Partial<Settings>) => step(changeSettings, agent, wanted);

/** The file's id is also its content. `scope` is that of the token. */
export const uploaded = (id: string, scope?: string[]) => step(storeFile, id, Buffer.from(id), scope);
export const attaching = (file: string) => ({ files: [{ name: 'notes.txt', file }] });

/** Erases the pieces that `find` picks, and whatever else the erasure names. */
export const erasing =
  (find: (state: StateReader) => Seal | Seal[] | undefined, more?: Partial<Erasure>, whatUsesIt?: 'stops'): Step =>
  (context) =>
    erase(
      context,
      { seals: [find(context.state)!].flat(), runs: [], cases: [], reason: 'A secret', ...more },
      whatUsesIt,
    );
