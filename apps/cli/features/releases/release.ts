import type { Command } from 'commander';
import { type AsOf, asOfOption } from '../../base/arguments.js';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { details } from '../../base/output/table.js';
import { modeOf } from '../../base/output/words.js';
import { fileLines } from '../revisions/revision-lines.js';

export function addRelease(program: Command): void {
  agentCommand(program, 'release', 'Show what an application reads to run an agent')
    .addOption(asOfOption())
    .action(connected(showRelease));
}

async function showRelease({ client, report }: Context, agent: string, { asOf }: AsOf): Promise<void> {
  // Only a caller who names an ETag gets none.
  const release = (await client.getRelease({ agent, asOf }))!;
  const { position, active, rollout } = release;
  const required = Object.entries(active.config?.variables ?? {}).filter(([, value]) => value === null);
  const about = {
    Agent: agent,
    Mode: modeOf({ ...release, unenforced: active.unenforced }),
    Revision: `${active.number}${active.name ? ` (${active.name})` : ''}`,
    Rollout: rollout && `revision ${rollout.candidate.number} gets ${rollout.percent}%`,
    Requires: required.map(([name]) => name).join(', ') || undefined,
    Position: String(position),
  };
  report(release, [...details(about), '', ...(await fileLines(active))]);
}
