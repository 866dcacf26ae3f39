import { AGENT, AGENT_FILE, refundsFile } from '../stage/refunds.js';
import type { Chapter } from '../stage/stage.js';
import { traffic } from '../stage/traffic.js';
import { CRITERIA, TOOLS } from './guard.js';

/** The guard of the next chapter compares with these. */
const BASELINE_RUNS = 40;

export const rollout: Chapter = {
  title: 'A rollout stops a bad change that few have met',
  async play(stage) {
    stage.narrate('The team writes down what a good run is, as a criterion that the server checks on every run.');
    await stage.writeFile(AGENT_FILE, refundsFile(60, TOOLS, CRITERIA));
    await stage.revline('ops-1', 'push', AGENT_FILE, '--activate');

    stage.narrate(
      'The next change is too generous. It gets a random share of the requests, beside the active revision.',
    );
    await stage.writeFile(AGENT_FILE, refundsFile(730, TOOLS, CRITERIA));
    await stage.revline('ops-1', 'push', AGENT_FILE, '--rollout', '--phases', '25:50,50:150');
    await traffic(stage, 2000, async (runs) => {
      if (runs.filter(({ arm }) => arm !== 'candidate').length < BASELINE_RUNS) return false;
      return (await stage.client('ops-1').getRollout({ agent: AGENT })).status !== 'running';
    });

    stage.narrate('Both arms met the same traffic, so only the change can explain this. Nobody had to act.');
    await stage.revline('ops-1', 'rollout', AGENT, '--show');
  },
};
