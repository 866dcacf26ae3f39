import { latest, type Origin, type Revision, type World } from './world.js';

/** What a revision was forked from. A staging copy leads back to production. */
function parentOf(world: World, revision: Revision): Origin[] {
  if (revision.forkOf) return [revision.forkOf];
  const { image } = world.agent(revision.agent);
  return image && latest(image).hash === latest(revision).hash
    ? [{ source: image, version: image.versions.length }]
    : [];
}

/** The other revisions that hold what was saved in this one, up to that version. */
function twinsOf(world: World, { source, version }: Origin): Origin[] {
  const homes = world.homesOf(source.agent);
  return source.versions
    .slice(1, version)
    .map(({ hash }) => homes.get(hash)!)
    .filter((home) => home.source !== source);
}

/** The revisions that it was rebased on, up to that version. */
function mergedInto({ source, version }: Origin): Origin[] {
  return source.versions
    .slice(0, version)
    .flatMap(({ merged }) => (merged ? [{ source: merged, version: merged.versions.length }] : []));
}

function stoodInProduction(world: World, revision: Revision): boolean {
  const { production, revisions } = world.agent(revision.agent);
  if (production === null) return revision.debut !== undefined;
  return revision === revisions[0] || latest(revision).hash === latest(world.activeOf(production)).hash;
}

/** Whether a revision took over text that this member wrote, and that has been neither approved nor live since. */
export function inheritsFrom(world: World, revision: Revision, member: string): boolean {
  const behind = (origin: Origin): Origin[] => [
    ...parentOf(world, origin.source),
    ...mergedInto(origin),
    // 0.1.0 did not follow authors through equal saves.
    ...(world.isUpgraded ? twinsOf(world, origin) : []),
  ];
  const ancestry = behind({ source: revision, version: revision.versions.length });
  const seen = new Map<Revision, number[]>();
  for (const { source, version } of ancestry) {
    if (seen.get(source)?.includes(version)) continue;
    seen.set(source, [...(seen.get(source) ?? []), version]);
    const isChangeToProduction = latest(source).hash !== latest(revision).hash && stoodInProduction(world, source);
    if (version === source.versions.length && (source.approved || source.wasLive || isChangeToProduction)) continue;
    // The index is -1 for the author of a proposal or of a deployed copy, who counts for every version.
    if (source.savedBy.includes(member) && source.versions.findIndex(({ by }) => by === member) < version) return true;
    ancestry.push(...behind({ source, version }));
  }
  return false;
}
