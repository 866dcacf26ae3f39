import { changeSettings } from '../agents/decisions.js';
import { type Agent, findAgent } from '../agents/state.js';
import type { Context, Decision } from '../kernel/decision.js';
import { requireFreeName } from '../kernel/names.js';
import { Refusal } from '../kernel/refusal.js';
import { recorded, type RecordReader } from '../kernel/state.js';
import { fork } from '../revisions/drafts.js';
import { requireIntact } from '../revisions/intact.js';
import { requireCatalogued } from '../revisions/save-checks.js';
import { activeRevision, findVersion, type Revision, revisions } from '../revisions/state.js';
import { requireStillActive, switchToDraft } from './activation.js';
import { candidateOf } from './candidacy.js';
import { type Release, release } from './release.js';

/** What it does not inherit here starts as it does for any new agent. */
export function* createStagingCopy(context: Context, production: string, agent: string): Decision {
  const { state } = context;
  const { staging, settings } = findAgent(state, production);
  if (staging) {
    throw new Refusal(
      'already-a-copy',
      `"${production}" is itself a staging copy. Make another copy of the agent in production.`,
    );
  }
  requireFreeName(state, 'agent', agent);
  const source = activeRevision(state, production);
  requireIntact(state, source, 'be copied');
  yield { type: 'AgentCreated', data: { agent } };
  yield { type: 'StagingCopyLinked', data: { agent, production, base: source.number } };
  yield* saveCopyOf(context, source, { agent, revision: 1, version: 1 });
  const note = { name: 'Staging copy', description: `A copy of revision ${source.number} of the agent in production.` };
  yield* switchToDraft(context, recorded(state, revisions, [agent, 1]), { note });
  yield* changeSettings(context, agent, { concurrency: settings.concurrency, recordFixtures: settings.recordFixtures });
}

export function linkOf(state: RecordReader, copy: string): NonNullable<Agent['staging']> {
  const { staging } = findAgent(state, copy);
  if (staging) return staging;
  throw new Refusal('not-a-copy', `"${copy}" is not a staging copy, so there is nothing to deploy it to.`);
}

/** Returns the revision of production that holds it. */
export function* deploy(context: Context, copy: string, wanted: Release): Decision<number> {
  const { state } = context;
  const { production: agent, base } = linkOf(state, copy);
  const [source, active] = [activeRevision(state, copy), activeRevision(state, agent)];
  requireStillActive(state, agent, wanted);
  if (source.hash === active.hash) return active.number;
  const rolling = candidateOf(state, agent);
  if (wanted.rollout && source.hash === rolling?.hash) return rolling.number;
  requireIntact(state, source, 'be deployed');
  requireCatalogued(state, findVersion(state, source).manifest);

  const revision = yield* fork(context, agent);
  yield* saveCopyOf(context, source, { agent, revision, version: 2 });
  yield { type: 'StagingCopyDeployed', data: { agent, revision, copy, copyRevision: source.number } };
  yield* release(context, agent, revision, { ...wanted, base });
  return revision;
}

/** The two share one piece of content, as a fork and its source do. */
function* saveCopyOf(
  { state }: Context,
  source: Revision,
  place: { agent: string; revision: number; version: number },
): Decision {
  const { hash, manifest, config, provenance } = findVersion(state, source);
  yield { type: 'RevisionSaved', data: { ...place, hash, manifest }, seals: { config, provenance } };
}
