import { beforeEach, expect, test } from '@jest/globals';
import { refusal, useServer } from '../support/server.js';

const server = useServer();
const agent = 'invoices';
const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

// The clock starts on Monday 2027-01-04, at 09:30 UTC.
beforeEach(() => server.admin.createAgent({ name: agent, config: { instructions: 'Pay.' } }));

async function scheduled(cron: string, more = {}) {
  return { agent, schedule: (await server.admin.createSchedule({ agent, cron, ...more })).id };
}

const activate = (instructions: string) =>
  server.admin.forkRevision({ agent, config: { instructions }, activate: true });
const runs = async () => (await server.admin.listRuns({ limit: 1000 })).items;

async function ticks() {
  const entries = (await server.events()).map(({ entry }) => entry);
  return entries.filter(({ type }) => type.startsWith('Tick')).map(({ type, data }) => ({ type, ...data }));
}

async function downFor(milliseconds: number) {
  await server.stop();
  server.clock.jump(milliseconds);
  await server.start();
  await server.pass(0);
}

test('after ten activations, a rollback, off and on, the next tick makes one run on the active revision', async () => {
  const which = await scheduled('0 * * * *', { input: { report: 'hourly' } });
  for (let change = 1; change <= 10; change++) await activate(`Change ${change}`);
  await server.admin.rollBack({ agent });
  expect((await server.admin.disableSchedule(which)).nextTick).toBeNull();
  await server.admin.enableSchedule(which);
  await server.pass(30 * MINUTE);

  const run = { source: 'schedule', schedule: which.schedule, revision: 10, input: { report: 'hourly' } };
  expect(await server.admin.claimRun()).toMatchObject(run);
  expect(await runs()).toHaveLength(1);
});

test('a weekly tick runs the revision that was activated a second before it', async () => {
  const { schedule } = await scheduled('0 10 * * MON');
  await server.pass(30 * MINUTE - 1000);
  const { number } = await server.admin.forkRevision({ agent, config: { instructions: 'New.' } });
  const { nextTicks } = await server.admin.previewActivation({ agent, revision: number });
  expect(nextTicks).toEqual([{ schedule, time: '2027-01-04T10:00:00.000Z' }]);
  await server.admin.activateRevision({ agent, revision: number });
  await server.pass(1000);
  expect((await server.admin.claimRun())?.revision).toBe(number);
});

test.each([
  ['30 2 * * *', '2027-03-13T12:00:00Z', ['2027-03-14T07:00:00.000Z', '2027-03-15T06:30:00.000Z']],
  ['30 1 * * *', '2027-11-06T12:00:00Z', ['2027-11-07T05:30:00.000Z', '2027-11-08T06:30:00.000Z']],
])('in New York, "%s" fires once on the day that the clocks change', async (cron, after, expected) => {
  const timeZone = 'America/New_York';
  expect((await server.admin.previewSchedule({ cron, timeZone, after, count: 2 })).items).toEqual(expected);
  server.clock.skip(Date.parse(after) - server.clock.now());
  await scheduled(cron, { timeZone, overlap: 'allow' });
  await server.pass(15 * HOUR);
  for (let step = 0; step < 12; step++) await server.pass(30 * MINUTE);
  expect(await ticks()).toMatchObject([{ type: 'TickFired', tick: expected[0], next: expected[1] }]);
});

test('after downtime the latest tick fires, the rest are missed in one event, and the next is on time', async () => {
  await scheduled('0 * * * *', { overlap: 'allow' });
  await downFor(4 * HOUR);
  await server.pass(30 * MINUTE);
  expect(await ticks()).toMatchObject([
    { type: 'TicksMissed', first: '2027-01-04T10:00:00.000Z', count: 3, more: false },
    { type: 'TickFired', tick: '2027-01-04T13:00:00.000Z' },
    { type: 'TickFired', tick: '2027-01-04T14:00:00.000Z' },
  ]);
});

test('a tick that is too old is only on record, and how old can be set', async () => {
  await scheduled('0 10 * * *');
  const patient = await scheduled('0 10 * * *', { catchUpSeconds: 7200 });
  await downFor(90 * MINUTE);
  expect(await ticks()).toMatchObject([
    { type: 'TicksMissed', count: 1, next: '2027-01-05T10:00:00.000Z' },
    { type: 'TickFired', schedule: patient.schedule },
  ]);
});

test('a clock that is set back fires no tick twice', async () => {
  await scheduled('0 * * * *', { overlap: 'allow' });
  await server.pass(30 * MINUTE);
  server.clock.jump(-10 * MINUTE);
  await server.pass(20 * MINUTE);
  expect(await runs()).toHaveLength(1);
});

test('an hourly schedule that fired at 16:00 and then becomes three-hourly fires at 18:00', async () => {
  server.clock.skip(6 * HOUR);
  const which = await scheduled('0 * * * *', { overlap: 'allow' });
  const read = (await server.http('GET', `/agents/${agent}/schedules/${which.schedule}`)).headers.get('etag')!;
  await server.pass(30 * MINUTE);
  await server.admin.changeSchedule({ ...which, cron: '0 */3 * * *', ifMatch: read });
  for (let hour = 0; hour < 3; hour++) await server.pass(HOUR);
  expect(await ticks()).toMatchObject([{ tick: '2027-01-04T16:00:00.000Z' }, { tick: '2027-01-04T18:00:00.000Z' }]);

  const stale = await refusal(server.admin.changeSchedule({ ...which, cron: '0 * * * *', ifMatch: read }));
  expect(stale).toMatchObject({ status: 412, version: 2 });
  expect((await server.http('PATCH', `/agents/${agent}/schedules/${which.schedule}`, {})).status).toBe(428);
  for (const change of ['enableSchedule', 'disableSchedule', 'removeSchedule'] as const)
    expect((await refusal(server.admin[change]({ ...which, ifMatch: read }))).status).toBe(412);
});

test('a tick that has come is not lost to a change that gets there before the scheduler', async () => {
  const which = await scheduled('0 * * * *');
  await server.pass(0);
  server.clock.skip(30 * MINUTE);
  await server.admin.changeSchedule({ ...which, overlap: 'allow', ifMatch: '1' });
  expect(await runs()).toHaveLength(1);
});

test('a schedule that is off, removed, or of a staging copy never fires', async () => {
  await server.admin.disableSchedule(await scheduled('* * * * *'));
  await server.admin.removeSchedule(await scheduled('* * * * *'));
  await server.admin.createStagingCopy({ agent, name: 'copy' });
  await server.admin.createSchedule({ agent: 'copy', cron: '* * * * *' });
  await server.pass(HOUR);
  expect(await ticks()).toEqual([]);
  expect((await server.admin.listSchedules({ agent })).items).toMatchObject([{ enabled: false }]);
});

test('a bad timetable gets 422 with its cause', async () => {
  for (const [timetable, cause] of [
    [{ cron: '61 * * * *' }, /cron: .*minute: 61/],
    [{ cron: '* * *' }, /five fields/],
    [{ cron: '2027-05-01T00:00:00' }, /five fields/],
    [{ cron: '0 0 30 2 *' }, /never fire/],
    [{ cron: '* * * * *', timeZone: 'Mars/Olympus' }, /timeZone: "Mars\/Olympus"/],
  ] as const) {
    const expected = { status: 422, detail: expect.stringMatching(cause) };
    expect(await refusal(server.admin.createSchedule({ agent, ...timetable }))).toMatchObject(expected);
    expect(await refusal(server.admin.previewSchedule(timetable))).toMatchObject(expected);
  }
  expect((await server.admin.createSchedule({ agent, cron: ' 0  9\t* * *\r\n' })).cron).toBe('0 9 * * *');
});

test("a schedule cannot be reached through another agent's path", async () => {
  const { schedule } = await scheduled('0 * * * *');
  await server.admin.createAgent({ name: 'other', config: { instructions: 'Wait.' } });
  const scoped = await server.member('ops-1', 'operator', ['other']);
  expect((await refusal(scoped.disableSchedule({ agent: 'other', schedule }))).status).toBe(404);
});
