import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { from, lastValueFrom, mergeMap, toArray } from 'rxjs';
import { AgentFileError } from '#libs/agent-file/error';
import { type FileHistory, type FileVersion, readGitHistory } from '#libs/agent-file/git-history';
import { agentNameFor, refuseCollisions } from '#libs/agent-file/naming';
import { readAgentFile } from '#libs/agent-file/read';
import { type Client, ProblemError } from '#libs/api/client';
import type { Guard, GuardRequest } from '#libs/api/routes/releases/guards';
import type { Provenance } from '#libs/api/routes/revisions/revisions';
import { isProblem } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import type { Naming } from '../../base/local-files.js';
import { withProgress } from '../../base/output/progress.js';
import { type Guarded, guardRequest } from './guard.js';

/** What one file's history added. The lists hold revisions' numbers. */
export interface Imported {
  agent: string;
  path: string;
  created: boolean;
  activated: number[];
  drafts: number[];
  awaitingReview: boolean;
  guard?: Guard;
  skipped: { commit: string; reason: string }[];
}

type NamedHistory = FileHistory & { agent: string };

const FILES_AT_ONCE = 16;
/** Refusals of one version. Any other would meet every version, so it ends the import. */
const VERSION_REFUSALS = [409, 413, 422];

export async function importHistory(
  client: Client,
  repo: string,
  pathspecs: string[],
  options: Guarded & Naming,
): Promise<Imported[]> {
  // The folder of a file at the root is the repository itself.
  const root = options.nameFrom === 'folder' ? repo : '';
  const files = (await readGitHistory(repo, pathspecs)).map((file) => ({
    ...file,
    agent: agentNameFor(join(root, file.path), latestDeclaredName(file), options),
  }));
  refuseCollisions(files);

  const shared = { import: randomUUID(), guard: guardRequest(options) };
  const total = files.flatMap(({ versions }) => versions).length;
  return withProgress('Importing {bar} {value}/{total} versions', async (progress) => {
    let done = 0;
    progress.update(done, total);
    const each = (file: NamedHistory): Promise<Imported> =>
      importFile(client, file, shared, (more) => progress.update((done += more), total));
    const imported = await lastValueFrom(from(files).pipe(mergeMap(each, FILES_AT_ONCE), toArray()));
    return imported.sort((left, right) => left.path.localeCompare(right.path));
  });
}

function latestDeclaredName({ versions }: FileHistory): string | undefined {
  for (const { bytes, path } of versions.toReversed()) {
    try {
      return readAgentFile(bytes, path).name;
    } catch (error) {
      if (!(error instanceof AgentFileError)) throw error;
    }
  }
  return undefined;
}

async function importFile(
  client: Client,
  { agent, path, versions }: NamedHistory,
  shared: { import: string; guard?: GuardRequest },
  advance: (versions: number) => void,
): Promise<Imported> {
  const { fresh, older } = notYetImported(versions, await importedCommits(client, agent));
  advance(versions.length - fresh.length);
  const skipped = older.map(({ commit }) => ({ commit, reason: `${path}: Older than a commit that is imported.` }));
  const imported: Imported = { agent, path, created: false, activated: [], drafts: [], awaitingReview: false, skipped };

  for (const { bytes, ...provenance } of fresh) {
    try {
      const { config } = readAgentFile(bytes, provenance.path);
      const { result, revision, awaitingReview, guard } = await client.importCommit({
        agent,
        config,
        provenance,
        ...shared,
      });
      if (result === 'created' || result === 'activated') imported.activated.push(revision.number);
      if (result === 'drafted') imported.drafts.push(revision.number);
      imported.created ||= result === 'created';
      imported.awaitingReview ||= awaitingReview;
      imported.guard = guard ?? imported.guard;
    } catch (error) {
      skipped.push({ commit: provenance.commit, reason: reasonToSkip(error, provenance.path) });
    }
    advance(1);
  }
  return imported;
}

function reasonToSkip(error: unknown, path: string): string {
  if (error instanceof AgentFileError) return error.message;
  if (error instanceof ProblemError && VERSION_REFUSALS.includes(error.problem.status)) {
    return `${path}: ${error.message}`;
  }
  throw error;
}

async function importedCommits(client: Client, agent: string): Promise<Provenance[]> {
  const commits = await collect((page) => client.listCommits({ agent, ...page })).catch((error: unknown) => {
    if (isProblem(error, 'not-found')) return [];
    throw error;
  });
  return commits.flatMap(({ provenance }) => provenance ?? []);
}

/**
 * An older version must never follow a newer one, or it would become the active revision. The history's own order
 * decides, as far as it holds the imported commits. For those that it lacks, as after a rebase or in a shallow
 * clone, only dates can.
 */
function notYetImported(
  versions: FileVersion[],
  imported: Provenance[],
): { fresh: FileVersion[]; older: FileVersion[] } {
  const known = new Set(imported.map(({ commit }) => commit));
  const later = versions.slice(versions.findLastIndex(({ commit }) => known.has(commit)) + 1);
  const last = imported.at(-1);
  if (!last || versions.some(({ commit }) => commit === last.commit)) return { fresh: later, older: [] };
  const first = later.findIndex(({ date }) => Date.parse(date) >= Date.parse(last.date));
  return first < 0 ? { fresh: [], older: later } : { fresh: later.slice(first), older: later.slice(0, first) };
}
