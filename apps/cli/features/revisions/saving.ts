import type { Client } from '#libs/api/client';
import type { Edits, Revision } from '#libs/api/routes/revisions/revisions';
import { capabilityChanges } from '#libs/configuration/capabilities';
import { diffConfigurations } from '#libs/configuration/diff';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { mergeConfigurations } from '#libs/configuration/merge';
import { Configuration } from '#libs/configuration/schema';
import { lacksSource } from '#libs/configuration/withheld';
import type { Context } from '../../base/client-command.js';
import { conflictLines, Failure, isProblem, rebaseCommand } from '../../base/errors.js';
import { type Difference, differenceLines } from '../../base/output/difference.js';
import { warn } from '../../base/output/terminal.js';
import { next, shellWord } from '../../base/output/words.js';
import { configOf, myEdits, placeOf } from './drafts.js';

function differenceBetween(before: Configuration, after: Configuration): Difference {
  return { diff: diffConfigurations(before, after), capabilityChanges: capabilityChanges(before, after) };
}

/** From the saved version to your edits. */
export function editsDifference(draft: Revision, edits: Edits | undefined): Difference {
  const saved = configOf(draft);
  const { data, error } = Configuration.safeParse(edits?.config ?? saved);
  if (!error) return differenceBetween(saved, data);
  throw new Failure(
    `Your edits are not a whole configuration yet: ${listFaults(faultsOf(error))}.`,
    `\`revline edit ${draft.agent} ${draft.number}\` opens them.`,
  );
}

interface Saving {
  config: object;
  base: number;
  /** Your edits as they were read, which the save clears. */
  edits: Edits | undefined;
  /** Where `config` comes from, if that is a file. */
  file?: string;
}

/** Saves a version and reports it. A stale save shows what was saved meanwhile. The server checks `config`. */
export async function saveDraft(
  context: Context,
  draft: Revision,
  { config, base, edits, file }: Saving,
): Promise<void> {
  const { client, report } = context;
  const { agent, number } = draft;
  const saved = await client
    .saveRevision({
      ...placeOf(draft),
      config: config as Configuration,
      ifMatch: String(base),
      ifEdits: edits?.tag ?? 'none',
    })
    .catch(async (error: unknown) => {
      if (!isProblem(error, 'stale-version') || !error.problem.rebase) throw error;
      const latest = await showSavedSince(client, draft, base);
      const merge = rebaseCommand(error.problem.rebase, ...(file ? [shellWord(file), `--base ${base}`] : []));
      const hint =
        file || config === edits?.config
          ? `Nothing is lost. ${merge} Or bring that change in yourself, then \`revline save\` with --base ${latest}.`
          : 'Nothing is lost. Run the command again.';
      throw new Failure(error.message, hint, error);
    });
  report(saved, [
    saved.version === draft.version
      ? `Draft ${number} of ${agent} already holds this, as version ${saved.version}.`
      : `Saved draft ${number} of ${agent} as version ${saved.version}.`,
    next(`test ${agent} ${number}`, `activate ${agent} ${number}`),
  ]);
}

/** Returns the latest version's number. */
async function showSavedSince(client: Client, draft: Revision, base: number): Promise<number> {
  const latest = await client.getRevision(placeOf(draft));
  if (base < latest.version && latest.config && !lacksSource(latest.config)) {
    const before = await client.getVersion({ ...placeOf(draft), version: base });
    const difference = differenceBetween(configOf(before), configOf(latest));
    warn([`Saved since version ${base}:`, ...differenceLines(difference), '']);
  }
  return latest.version;
}

/** Replaces the edits that were read `before`. What another window has made of them meanwhile is merged in. */
export async function keepEdits(
  client: Client,
  draft: Revision,
  before: Edits | undefined,
  { config, baseVersion }: { config: object; baseVersion?: number },
): Promise<Edits> {
  const put = (fields: object, base: number | undefined, replaced: Edits | undefined): Promise<Edits> =>
    client.putEdits({ ...placeOf(draft), config: { ...fields }, baseVersion: base, ifMatch: replaced?.tag ?? 'none' });
  return put(config, baseVersion, before).catch(async (error: unknown) => {
    if (!isProblem(error, 'stale-version')) throw error;
    const [now, latest] = await Promise.all([myEdits(client, draft), client.getRevision(placeOf(draft))]);
    const [base, theirs] = [configOf<object>(before ?? draft), configOf<object>(now ?? latest)];
    const merged = mergeConfigurations({ base, mine: config, theirs });
    if (merged.settled) return put(merged.config, now?.baseVersion ?? latest.version, now);
    warn(conflictLines(merged.conflicts));
    throw new Failure('You changed the same part of this draft elsewhere meanwhile.', undefined, error);
  });
}
