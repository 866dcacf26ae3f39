import { serveCustomer } from '../stage/application.js';
import { AGENT } from '../stage/refunds.js';
import type { Chapter } from '../stage/stage.js';

const AGES_IN_DAYS = [12, 140, 45, 210, 300];
const MOST_CUSTOMERS = 500;

export const rollout: Chapter = {
  title: 'A rollout stops what the trial missed',
  async play(stage) {
    stage.narrate('A trial knows only its examples. So the draft gets a random share of real requests first.');
    await stage.revline('ops-1', 'rollout', AGENT, '--phases', '25:50,50:150');

    let served = 0;
    while ((await stage.client('ops-1').getRollout({ agent: AGENT })).status === 'running') {
      if (served === MOST_CUSTOMERS) throw new Error('The demo stops here, because the bad change was not caught.');
      const daysOld = AGES_IN_DAYS[served % AGES_IN_DAYS.length]!;
      await serveCustomer(stage, { order: 3001 + served++, daysOld, upset: true });
    }

    stage.narrate(
      `Today the customers are upset, and the application serves ${served} of them.`,
      'Both revisions met the same traffic, so only the change can explain this. Nobody had to act.',
    );
    await stage.revline('ops-1', 'rollout', AGENT, '--show');
  },
};

export const recall: Chapter = {
  title: 'The recall list says whom it touched',
  async play(stage) {
    stage.narrate('Stopping a change does not undo its refunds. These are the ones that should not have been made.');
    await stage.revline('ops-1', 'recall', AGENT, '3', '--issues', 'any');
  },
};
