import { setTimeout as sleep } from 'node:timers/promises';
import { allItems } from '#libs/api/client';
import { figure } from '../harness/figure.js';
import { agentName, AGENTS, createAgents } from '../harness/history.js';
import { load, request } from '../harness/load.js';
import { startRevline } from '../harness/processes.js';
import { inRounds, scaled } from '../harness/settings.js';

const ZONES = ['UTC', 'Europe/Berlin', 'America/New_York', 'Asia/Tokyo'];
const SCHEDULES = scaled(10_000);
/** Time to create them all and then to sit idle, before they are due. */
const LEAD_MILLISECONDS = 5000 + scaled(20_000);
const IDLE_MILLISECONDS = scaled(10_000);

function dailyAt(time, timeZone) {
  const [hour, minute, second] = new Date(time).toLocaleTimeString('en-GB', { timeZone }).split(':').map(Number);
  return { cron: `${second} ${minute} ${hour} * * *`, timeZone };
}

async function round() {
  const revline = await startRevline();
  const { client, url, usage } = revline;
  await createAgents(revline);
  const due = Math.ceil((Date.now() + LEAD_MILLISECONDS) / 1000) * 1000;
  const timetables = ZONES.map((zone) => dailyAt(due, zone));
  const create = (send, index) =>
    send(request('POST', `/agents/${agentName(index % AGENTS)}/schedules`, timetables[index % ZONES.length]));
  await load(url, create, { count: SCHEDULES, settle: () => client.listSchedules({ agent: agentName(0), limit: 1 }) });

  if (Date.now() + IDLE_MILLISECONDS + 1000 > due) throw new Error('Creating the schedules took too long');
  await sleep(due - 1000 - IDLE_MILLISECONDS - Date.now());
  const before = await usage();
  await sleep(IDLE_MILLISECONDS);
  const idlePercent = (100 * ((await usage()).cpuMilliseconds - before.cpuMilliseconds)) / IDLE_MILLISECONDS;

  // Each tick is two events. The wait ends when they are durable and their runs can be read.
  let head;
  const readRuns = () => client.listRuns({ limit: 1 }, { onPosition: (position) => (head = position) });
  await readRuns();
  for (const last = head + 2 * SCHEDULES; head < last; await readRuns()) {
    if (Date.now() > due + 120_000) throw new Error('Not every schedule fired');
    await sleep(50);
  }
  const seconds = (Date.now() - due) / 1000;

  const fired = new Set();
  for await (const run of allItems((cursor) => client.listRuns({ limit: 1000, cursor }))) fired.add(run.schedule);
  if (fired.size !== SCHEDULES) throw new Error(`Only ${fired.size} schedules made a run`);
  await revline.stop();
  return { seconds, idlePercent };
}

export async function* measure() {
  const { rounds } = await inRounds({ rounds: round });
  const count = SCHEDULES.toLocaleString('en');
  yield figure({
    work: `${count} schedules due in one second, until all have fired`,
    unit: 's',
    samples: rounds.map(({ seconds }) => seconds),
    atMost: 5,
  });
  yield figure({
    work: `An idle server with ${count} schedules`,
    unit: '% of a core',
    samples: rounds.map(({ idlePercent }) => idlePercent),
    atMost: 2,
  });
}
