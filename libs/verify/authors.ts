import { latest, type Origin, type Revision, type World } from './world.js';

/** What a revision was forked from, what that was forked from, and so on. A staging copy leads back to production. */
function* ancestry(world: World, revision: Revision): Generator<Origin, void> {
  const { image } = world.agent(revision.agent);
  let first = revision;
  for (; first.forkOf; first = first.forkOf.source) yield first.forkOf;
  if (!image || latest(image).hash !== latest(first).hash) return;
  yield { source: image, version: image.versions.length };
  yield* ancestry(world, image);
}

function stoodInProduction(world: World, revision: Revision): boolean {
  const { production, revisions } = world.agent(revision.agent);
  if (production === null) return revision.state === 'frozen';
  return revision === revisions[0] || latest(revision).hash === latest(world.activeOf(production)).hash;
}

/** Whether a revision took over text that this member wrote, and that has been neither approved nor live since. */
export function inheritsFrom(world: World, revision: Revision, member: string): boolean {
  for (const { source, version } of ancestry(world, revision)) {
    const isChangeToProduction = latest(source).hash !== latest(revision).hash && stoodInProduction(world, source);
    if (version === source.versions.length && (source.approved || source.wasLive || isChangeToProduction)) return false;
    // The index is -1 for the author of a proposal or of a deployed copy, who counts for every version.
    if (source.savedBy.includes(member) && source.versions.findIndex(({ by }) => by === member) < version) return true;
  }
  return false;
}
