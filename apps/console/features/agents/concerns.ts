import type { Agent } from '#libs/api/routes/agents';
import type { RevisionFigures } from '#libs/api/routes/evaluations';
import { useAll } from '../../base/api/queries.js';
import { useSourceHidden } from '../../base/api/session.js';
import type { Hue } from '../../base/ui/notice.js';
import { count, percent } from '../../base/ui/words.js';

/** A rate needs attention once all of its interval lies above this. */
const HIGH_RATE = 0.2;

interface Concern {
  text: string;
  hue: Hue;
  /** Under the agent's address. */
  view: string;
}

function countsOf(items: { agent: string }[] = []): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { agent } of items) counts.set(agent, (counts.get(agent) ?? 0) + 1);
  return counts;
}

export function useConcerns(): (agent: Agent, figures: RevisionFigures | undefined) => Concern[] {
  const approvals = countsOf(useAll('listApprovals', { status: 'pending' }).data);
  const unknownWrites = countsOf(useAll('listWrites', { status: 'unknown' }).data);
  const proposals = countsOf(useAll('listProposals', !useSourceHidden() && { status: 'proposed' }).data);
  const orphaned = countsOf(useAll('listAllTriggers', { disabled: 'queue-not-consumed' }).data);

  return ({ name, paused }, figures) => {
    const concerns: Concern[] = [];
    const add = (text: string, hue: Hue, view: string): number => concerns.push({ text, hue, view });
    const [waiting, unknown] = [approvals.get(name), unknownWrites.get(name)];
    if (figures && figures.failureInterval[0] > HIGH_RATE)
      add(`${percent(figures.failureRate ?? 0)} fail`, 'danger', '/runs?status=failed');
    if (figures && figures.interval[0] > HIGH_RATE) add('High issue rate', 'danger', '/evaluations');
    if (paused) add('Paused', 'warning', '');
    if (orphaned.has(name)) add('Trigger off', 'warning', '/wiring');
    if (waiting) add(count(waiting, 'approval'), 'warning', '/runs');
    if (unknown) add(count(unknown, 'unknown write'), 'warning', '/runs');
    if (proposals.has(name)) add('Proposal', 'info', '/proposals');
    return concerns;
  };
}
