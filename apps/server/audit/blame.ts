import { setImmediate as nextTurn } from 'node:timers/promises';
import { routes } from '#libs/api/routes';
import type { Blame } from '#libs/api/routes/audit';
import type { Provenance } from '#libs/api/routes/revisions';
import type { Note } from '#libs/configuration/note';
import type { Configuration } from '#libs/configuration/schema';
import { findAgent } from '#libs/domain/agents/state';
import { Refusal } from '#libs/domain/refusal';
import { findRevision, findVersion, type Version, versions } from '#libs/domain/revisions/state';
import { sealed } from '#libs/domain/sealed';
import { type RecordReader, recorded } from '#libs/domain/state';
import { type Endpoint, query, type QueryContext } from '../bus/endpoint.js';
import { readsRevisions } from '../revisions/queries.js';
import { keptLines, linesOf } from './line-origins.js';

type Origin = Omit<Blame['lines'][number], 'text'>;

const LONGEST_DESCRIPTION = 200;

/** The saves that led to a version, latest first. A fork is no save: it only copies one. */
function* savesLeadingTo(state: RecordReader, latest: Version): Generator<Version, void> {
  const { agent } = latest;
  for (let version: Version | undefined = latest; version;) {
    const { revision, version: number, copyOf }: Version = version;
    if (!copyOf) yield version;
    const parent: [number, number] = copyOf ?? [revision, number - 1];
    version = parent[1] === 0 ? undefined : recorded(state, versions, [agent, ...parent]);
  }
}

async function instructionsOf({ workspace }: QueryContext, { config }: Version): Promise<string[] | undefined> {
  const text = await workspace.content.open<string | null>(
    sealed(config, ({ instructions }: Configuration) => instructions),
  );
  return text === null ? undefined : linesOf(text);
}

function originOf({ workspace, views }: QueryContext, save: Version, uncertain: boolean): Promise<Origin> {
  const { agent, revision, version, savedBy: member, savedAt: time } = save;
  return workspace.content.open<Origin>({
    revision,
    version,
    member,
    time,
    description: sealed(findRevision(views, agent, revision).note, ({ description }: Partial<Note>) =>
      description?.slice(0, LONGEST_DESCRIPTION).toWellFormed(),
    ),
    commit: sealed(save.provenance, ({ commit }: Provenance) => commit),
    uncertain,
  });
}

/** Follows each line back until a save does not have it. An erased save is stepped over. */
async function blame(context: QueryContext, latest: Version, lines: string[]): Promise<Origin[]> {
  const origins: Origin[] = [];
  const [first = latest, ...earlier] = savesLeadingTo(context.views, latest);
  let current = { save: first, lines };
  let followed = lines.map((_, index) => ({ line: index, at: index }));
  let uncertain = false;
  for (const save of [...earlier, undefined]) {
    const before = save ? await instructionsOf(context, save) : [];
    if (!before) {
      uncertain = true;
      continue;
    }
    const kept = keptLines(before, current.lines);
    let origin: Origin | undefined;
    for (const { line, at } of followed) {
      if (!kept.has(at)) origins[line] = origin ??= await originOf(context, current.save, uncertain);
    }
    followed = followed.flatMap(({ line, at }) => (kept.has(at) ? { line, at: kept.get(at)! } : []));
    if (!save || followed.length === 0) break;
    [current, uncertain] = [{ save, lines: before }, false];
    await nextTurn();
  }
  return origins;
}

export const blameEndpoint: Endpoint = query(routes.getBlame, {
  ...readsRevisions,
  needsSource: 'it shows no lines of instructions. The list of revisions says who changed them',
  async answer(context, { agent, revision = findAgent(context.views, agent).activeRevision }) {
    const latest = findVersion(context.views, findRevision(context.views, agent, revision));
    const lines = await instructionsOf(context, latest);
    if (!lines)
      throw new Refusal('content-erased', `The configuration of revision ${revision} was erased, so it has no lines.`);
    const origins = await blame(context, latest, lines);
    return { revision, lines: lines.map((line, index) => ({ text: line.replace(/\r?\n$/, ''), ...origins[index]! })) };
  },
});
