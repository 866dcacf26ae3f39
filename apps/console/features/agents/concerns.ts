import type { Agent } from '#libs/api/routes/agents';
import type { AttentionItem, AttentionKind } from '#libs/api/routes/attention';
import type { RevisionFigures } from '#libs/api/routes/evaluations';
import { useRead } from '../../base/api/queries.js';
import { agentAddress, proposalAddress, rolloutAddress, runAddress } from '../../base/ui/addresses.js';
import type { Hue } from '../../base/ui/notice.js';
import { percent } from '../../base/ui/words.js';

/** A rate needs attention once all of its interval lies above this. */
const HIGH_RATE = 0.2;

export const KINDS: Record<AttentionKind, { text: string; hue: Hue }> = {
  'rollback-refused': { text: 'Rollback refused', hue: 'danger' },
  'rolled-back': { text: 'Rolled back', hue: 'warning' },
  'rollout-waits': { text: 'Rollout waits', hue: 'warning' },
  'rollout-stopped': { text: 'Rollout stopped', hue: 'warning' },
  'unknown-write': { text: 'Unknown write', hue: 'warning' },
  approval: { text: 'Approval', hue: 'warning' },
  'held-cases': { text: 'Held cases', hue: 'warning' },
  'trigger-off': { text: 'Trigger off', hue: 'warning' },
  review: { text: 'Review', hue: 'draft' },
  proposal: { text: 'Proposal', hue: 'info' },
};

/** Where an item of this agent is dealt with. */
export function addressOf(agent: string, { kind, id, run }: AttentionItem): string {
  if (run) return runAddress(run);
  if (kind === 'proposal') return proposalAddress(agent, id);
  if (kind === 'rollout-waits' || kind === 'rollout-stopped') return rolloutAddress(agent, Number(id));
  if (kind === 'review') return agentAddress(agent, `/revisions/${id}?activate=${id}`);
  return agentAddress(agent, kind === 'trigger-off' ? '/wiring' : '/evaluations');
}

interface Concern {
  text: string;
  hue: Hue;
  href: string;
}

export function useConcerns(): (agent: Agent, figures: RevisionFigures | undefined) => Concern[] {
  const itemsOf = Map.groupBy(useRead('getAttention', {}).data?.items ?? [], ({ agent }) => agent);

  return ({ name, paused }, figures) => {
    const concerns: Concern[] = [];
    const add = (text: string, hue: Hue, view: string): number =>
      concerns.push({ text, hue, href: agentAddress(name, view) });
    if (figures && figures.failureInterval[0] > HIGH_RATE)
      add(`${percent(figures.failureRate ?? 0)} fail`, 'danger', '/runs?status=failed');
    if (figures && figures.interval[0] > HIGH_RATE) add('High issue rate', 'danger', '/evaluations');
    if (paused) add('Paused', 'warning', '');
    for (const item of itemsOf.get(name) ?? []) {
      const kind = KINDS[item.kind];
      if (!concerns.some(({ text }) => text === kind.text)) concerns.push({ ...kind, href: addressOf(name, item) });
    }
    return concerns;
  };
}
