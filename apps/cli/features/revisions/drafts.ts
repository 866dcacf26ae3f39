import { Argument } from 'commander';
import type { Client } from '#libs/api/client';
import type { Edits, Revision, RevisionSummary } from '#libs/api/routes/revisions/revisions';
import { lacksSource } from '#libs/configuration/withheld';
import { positiveInteger } from '../../base/arguments.js';
import { Failure, isProblem, UsageError } from '../../base/errors.js';
import { collect } from '../../base/lists.js';
import { yellow } from '../../base/output/style.js';
import { warn } from '../../base/output/terminal.js';

/** Names a revision, as the API's routes take it. */
export interface Place {
  agent: string;
  revision: number;
}

export function placeOf({ agent, number }: RevisionSummary): Place {
  return { agent, revision: number };
}

export function draftArgument(): Argument {
  return new Argument('[revision]', "its number (default: the agent's one open draft)").argParser(positiveInteger);
}

/** Reads `[revision] [file…]`, where either may be left out. A file with a number for a name is written "./3". */
export function revisionAndFiles(words: string[]): { number?: number; files: string[] } {
  const [first = '', ...rest] = words;
  return /^[1-9]\d*$/.test(first) ? { number: Number(first), files: rest } : { files: words };
}

/** Undefined if the agent has no open draft. */
export async function onlyDraft(client: Client, agent: string): Promise<number | undefined> {
  const drafts = await collect((page) => client.listRevisions({ agent, state: 'draft', ...page }));
  const open = drafts.filter((draft) => draft.open).map(({ number }) => number);
  if (open.length <= 1) return open[0];
  throw new UsageError(
    `"${agent}" has ${open.length} open drafts: ${open.join(', ')}.`,
    "Give the number of the one that you mean, after the agent's name.",
  );
}

/** The revision with that number, or else the agent's one open draft. */
export async function chosenRevision(client: Client, agent: string, number: number | undefined): Promise<Revision> {
  const revision = number ?? (await onlyDraft(client, agent));
  if (revision !== undefined) return client.getRevision({ agent, revision });
  throw new Failure(
    `"${agent}" has no open draft.`,
    `Make one with \`revline fork ${agent}\`, or give a revision's number after the agent's name.`,
  );
}

/** The same, for commands that also make sense of the active revision where there is no draft. */
export async function chosenOrActive(client: Client, agent: string, number: number | undefined): Promise<Revision> {
  const revision = number ?? (await onlyDraft(client, agent));
  return revision === undefined ? client.getActiveRevision({ agent }) : client.getRevision({ agent, revision });
}

/** Lets a command refuse before it does its work, such as opening an editor or uploading a file. */
export function openDraft(revision: Revision): Revision {
  if (revision.open) return revision;
  const { agent, number, abandoned, activatedAt } = revision;
  const past = activatedAt ? 'has been active' : 'has gone into a rollout';
  throw new Failure(
    abandoned ? `Draft ${number} was abandoned.` : `Revision ${number} ${past}, so it is frozen.`,
    `\`revline fork ${agent} --from ${number}\` makes a new draft of it.`,
  );
}

export function configOf<Config extends object>({ config }: { config: Config | null }): Config {
  if (config === null) throw new Failure('That configuration was erased.');
  if (lacksSource(config)) {
    throw new Failure(
      'This server hides agent source, so it gives no instructions, files or extra fields to work from.',
      'Edit the file where the source is kept, and `revline push` it. `revline show` has the rest.',
    );
  }
  return config;
}

/** A role that may not edit has none. */
export async function myEdits(client: Client, revision: RevisionSummary): Promise<Edits | undefined> {
  if (!revision.open) return undefined;
  return client.getEdits(placeOf(revision)).catch((error: unknown) => {
    if (isProblem(error, 'not-found', 'forbidden')) return undefined;
    throw error;
  });
}

/** For commands that take the saved version, so that nobody believes that their edits are in it. */
export async function noteUnsavedEdits(client: Client, revision: RevisionSummary): Promise<void> {
  if (!(await myEdits(client, revision))?.differs) return;
  const { agent, number } = revision;
  warn(`${yellow('note:')} Your unsaved edits are no part of this. \`revline save ${agent} ${number}\` saves them.`);
}

/** A file does not say which version it builds on. Taking the last that you saved never overwrites a colleague's. */
export async function myLastVersion(client: Client, draft: RevisionSummary): Promise<number> {
  const [me, versions] = await Promise.all([
    client.getMe(),
    collect((page) => client.listVersions({ ...placeOf(draft), ...page })),
  ]);
  return versions.findLast(({ savedBy }) => savedBy === me.name)?.version ?? 1;
}
