// A report is an application's word. These are the parts of it that the log can bear out.
import type { Entry } from '#libs/domain/kernel/event';
import { must } from './fault.js';
import type { World } from './world.js';

/** Notes what an agent has in production after this event. */
export function noteProduction(
  world: World,
  { data, position, time }: { data: { agent: string }; position: number; time: string },
): void {
  const { active, liveSince, periods, split } = world.agent(data.agent);
  const serving = [active ?? 0, split?.candidate ?? 0].filter(Boolean);
  periods.push({ position, time, isLive: liveSince !== null, serving });
  for (const revision of serving) world.revision({ agent: data.agent, revision }).debut ??= position;
}

export function checkReport(world: World, { data, time }: Entry<'RunReported'>): void {
  const { periods } = world.agent(data.agent);
  const { debut } = world.exactly(data);
  const { startedAt, endedAt, position = Infinity } = data;
  must(debut !== undefined, 'A run was reported for a revision that had never been in production.');
  must(world.runIds.add(data.run), 'A run was reported under the id of an earlier one.');
  must(startedAt <= endedAt && endedAt <= time, 'A reported run ends before its start, or after its arrival.');

  const atStart = periods.findLast((period) => period.time <= startedAt);
  const wasWithdrawn = atStart !== undefined && atStart.position > debut && !atStart.serving.includes(data.revision);
  must(data.stale === wasWithdrawn, "A reported run's `stale` does not fit when its revision was in production.");
  const atPosition = periods.findLast((period) => period.position <= position) ?? periods.at(-1);
  must((data.mode === 'live') === atPosition?.isLive, 'A reported run has another mode than its agent had.');
}
