import { expect, test } from '@jest/globals';
import { pino } from 'pino';
import { ManualClock } from '../../../../test/support/manual-clock.js';
import { OnDemand } from './on-demand.js';
import type { OpenWorkspaces } from './open-workspaces.js';
import { Usage } from './usage.js';

test('in a crowd, the workspaces used longest ago close early, unless they are held or are default', async () => {
  const clock = new ManualClock();
  const owesNothing = { isSuspect: () => false, time: {}, state: { scan: () => [] } };
  const all = ['default', ...Array.from({ length: 67 }, (_, index) => `team-${index}`)].map((name) => ({
    name,
    usage: new Usage(clock),
    writer: owesNothing,
  }));
  for (const { usage } of all) {
    usage.noteRequest();
    await clock.advance(100);
  }
  all[2]!.usage.hold();

  const closed: string[] = [];
  const workspaces = { all, close: async ({ name }: { name: string }) => closed.push(name) };
  const logger = pino({ level: 'silent' });
  new OnDemand(workspaces as unknown as OpenWorkspaces, clock, logger, new AbortController().signal).closeIdle();
  expect(closed).toEqual(['team-2', 'team-0']);
});
