import { recallWords } from '#libs/wording/recall';
import type { Context } from '../../base/client-command.js';
import { next } from '../../base/output/words.js';

/** Follows the answer to a withdrawal, which has happened whether or not this can be read. */
export async function sayAftermath({ client, json, say }: Context, agent: string, revision: number): Promise<void> {
  if (json) return;
  const recall = await client
    .getRecall({ agent, revision, limit: 1 }, { signal: AbortSignal.timeout(3000) })
    .catch(() => undefined);
  if (recall) say(recallWords(revision, recall.totals));
  if (recall?.totals.runs !== 0) say(next(`recall ${agent} ${revision}`, `postmortem ${agent} --revision ${revision}`));
}
