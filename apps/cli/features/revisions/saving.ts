import type { Client } from '#libs/api/client';
import type { Edits, Revision } from '#libs/api/routes/revisions/revisions';
import { capabilityChanges } from '#libs/configuration/capabilities';
import { diffConfigurations } from '#libs/configuration/diff';
import { faultsOf, listFaults } from '#libs/configuration/faults';
import { Configuration } from '#libs/configuration/schema';
import { lacksSource } from '#libs/configuration/withheld';
import type { Context } from '../../base/client-command.js';
import { Failure, isProblem } from '../../base/errors.js';
import { type Difference, differenceLines } from '../../base/output/difference.js';
import { warn } from '../../base/output/terminal.js';
import { next } from '../../base/output/words.js';
import { configOf, placeOf } from './drafts.js';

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

/** Saves a version and reports it. A stale save shows what was saved meanwhile. The server checks `config`. */
export async function saveDraft(context: Context, draft: Revision, config: object, base: number): Promise<void> {
  const { client, report } = context;
  const { agent, number } = draft;
  const saved = await client
    .saveRevision({ ...placeOf(draft), config: config as Configuration, ifMatch: String(base) })
    .catch(async (error: unknown) => {
      if (!isProblem(error, 'stale-version')) throw error;
      const latest = await showSavedSince(client, draft, base);
      const hint = `Nothing is lost. Bring that change into yours, then \`revline save\` with --base ${latest}.`;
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
