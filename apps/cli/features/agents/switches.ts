import type { Command } from 'commander';
import { agentCommand, connected, type Context } from '../../base/client-command.js';
import { modeOf } from '../../base/output/words.js';

export const addDryRun = aSwitch('dry-run', 'returnToDryRun', "Stop an agent's real writes, at once");
export const addPause = aSwitch('pause', 'pauseAgent', 'Let an agent start nothing but simulated test runs');
export const addResume = aSwitch('resume', 'resumeAgent', 'End a pause');
export const addStop = aSwitch('stop', 'stopAgent', 'Pause, interrupt every run in flight, and hold their cases');

/** These only make an agent safer, or undo a pause, so they never ask. */
function aSwitch(
  name: string,
  route: 'returnToDryRun' | 'pauseAgent' | 'resumeAgent' | 'stopAgent',
  description: string,
): (program: Command) => void {
  const flip = async ({ client, report }: Context, agent: string): Promise<void> => {
    const after = await client[route]({ agent });
    report(after, `${agent}: revision ${after.activeRevision} is active (${modeOf(after)}).`);
  };
  return (program) => agentCommand(program, name, description).action(connected(flip));
}
