import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import type { Chapter } from '../stage/stage.js';
import { traffic } from '../stage/traffic.js';

export const CRITERIA = `criteria:
  - text: Refunds no order that is 100 days old or more
    severity: critical
    check: { kind: not-matches, pattern: '^Refunded.* \\d{3,} days old' }
`;
export const TOOLS = ['FindOrder', 'Refund'];

export const guard: Chapter = {
  title: 'A guard rolls back a bad change by itself',
  async play(stage) {
    stage.narrate('At night there are too few runs to split. So the operator guards a late change, and goes home.');
    await stage.writeFile(AGENT_FILE, refundsFile(365, TOOLS, CRITERIA));
    await stage.revline('ops-1', 'push', AGENT_FILE, '--activate', '--guard');
    await traffic(stage, 3000, (runs) => runs.at(-1)!.revision !== runs[0]!.revision);

    stage.narrate('In the morning the revision before is active again, and the evidence is on record.');
    await stage.revline('ops-1', 'guard', AGENT);
    await stage.revline('ops-1', 'evals', AGENT);
  },
};
