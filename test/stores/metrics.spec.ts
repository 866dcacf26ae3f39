import { expect, test } from '@jest/globals';
import { metricsOf } from '../support/metrics.js';
import { refusal, useServer } from '../support/server.js';
import { until } from '../support/until.js';

const agent = 'invoices';
const server = useServer();
const createAgent = () => server.admin.createAgent({ name: agent, config: { instructions: 'Pay what is due.' } });

test('only an admin of default reads the metrics', async () => {
  const tokens = [
    (await server.admin.addMember({ name: 'audit-1', role: 'auditor' })).token,
    (await server.admin.createWorkspace({ name: 'acme' })).token,
    '',
  ];
  const answers = tokens.map((token) =>
    fetch(`${server.url}/metrics`, { headers: { authorization: `Bearer ${token}` } }),
  );
  expect((await Promise.all(answers)).map(({ status }) => status)).toEqual([403, 401, 401]);
});

test('commands, groups, waiting runs and lag are counted', async () => {
  await createAgent();
  const before = await metricsOf(server);
  await Promise.all([1, 2, 3].map(() => server.admin.requestRun({ agent })));
  await refusal(server.admin.requestRun({ agent: 'absent' }));
  await server.admin.listRuns();

  const after = await metricsOf(server);
  const growth = (name: string) => after[name]! - before[name]!;
  expect(growth('revline_commands_total{outcome="ok"}')).toBe(3);
  expect(growth('revline_commands_total{outcome="refused"}')).toBe(1);
  expect(growth('revline_group_commands_sum')).toBe(3);
  expect(after).toMatchObject({
    'revline_waiting_runs{workspace="default"}': 3,
    'revline_projection_lag_events{view="runs"}': 0,
  });
});

test('late and missed ticks are counted', async () => {
  await createAgent();
  await server.admin.createSchedule({ agent, cron: '* * * * *' });
  await server.clock.advance(3 * 60_000 + 20_000);
  await until(async () =>
    expect(await metricsOf(server)).toMatchObject({
      revline_ticks_missed_total: 2,
      revline_tick_lateness_seconds_count: 1,
      revline_tick_lateness_seconds_sum: 20,
    }),
  );
});
