import { basename, dirname, isAbsolute, join, parse, relative, resolve, sep } from 'node:path';
import { foldCase, Name } from '#libs/configuration/names';
import { AgentFileError } from './error.js';

export const NAME_SOURCES = ['file', 'folder', 'path'] as const;
export type NameFrom = (typeof NAME_SOURCES)[number];

/** `.claude/agents/triage.md` gives `claude.agents.triage`, since a name cannot start with a dot. */
function dottedPath(path: string): string {
  const fromHere = relative('.', path);
  const isElsewhere = isAbsolute(path) && fromHere.startsWith(`..${sep}`);
  const { dir, name } = parse(isElsewhere ? path : fromHere);
  return join(dir, name)
    .split(sep)
    .map((part) => part.replace(/^\.+/, ''))
    .filter((part) => part !== '')
    .join('.');
}

function nameFromPath(path: string, source: NameFrom): string {
  switch (source) {
    case 'file':
      return parse(path).name;
    case 'folder':
      return basename(dirname(resolve(path)));
    case 'path':
      return dottedPath(path);
  }
}

/** The name given, else the one asked for from the path, else the one that the file declares, else the file's. */
export function agentNameFor(
  path: string,
  declaredName: string | undefined,
  { name, nameFrom }: { name?: string; nameFrom?: NameFrom },
): string {
  const fromPath = nameFromPath(path, nameFrom ?? 'file').replaceAll(' ', '-');
  const candidate = name ?? (nameFrom ? fromPath : (declaredName ?? fromPath));
  const { data, error } = Name.safeParse(candidate);
  if (!error) return data;
  throw new AgentFileError(
    `${path}: "${candidate.slice(0, 200)}" cannot name an agent. ${error.issues[0]?.message}. ` +
      'Choose another with --name, or with --name-from file, folder or path.',
  );
}

/** Refuses files that would land on one agent, or on names that differ only by case. */
export function refuseCollisions(files: readonly { path: string; agent: string }[]): void {
  const byName = new Map<string, string[]>();
  for (const { path, agent } of files) {
    const name = foldCase(agent);
    byName.set(name, [...(byName.get(name) ?? []), `${path} (as "${agent}")`]);
  }
  const collisions = [...byName.values()].filter((group) => group.length > 1);
  if (collisions.length === 0) return;
  throw new AgentFileError(
    `These files would land on one agent: ${collisions.map((group) => group.join(' and ')).join('; ')}. ` +
      'Give them names that differ by more than case, or use --name-from file, folder or path.',
  );
}
