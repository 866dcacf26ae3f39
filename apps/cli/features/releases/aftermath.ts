import { recallWords } from '#libs/wording/recall';
import type { Context } from '../../base/client-command.js';
import { next } from '../../base/output/words.js';

const WAIT_MILLISECONDS = 3000;

/** Follows the answer to a withdrawal, which has happened whether or not this can be read. */
export async function sayAftermath({ client, json, say }: Context, agent: string): Promise<void> {
  if (json) return;
  const signal = AbortSignal.timeout(WAIT_MILLISECONDS);
  const { withdrawn } = await client.getAftermath({ agent }, { signal }).catch(() => ({ withdrawn: null }));
  if (!withdrawn?.totals.runs) return;
  const { revision, totals } = withdrawn;
  say([
    recallWords(revision, totals),
    next(`recall ${agent} ${revision}`, `postmortem ${agent} --revision ${revision}`),
  ]);
}
