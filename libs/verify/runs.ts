import { Fault, must } from './fault.js';
import { checkReport } from './reported.js';
import { checkAssigned, checkReported, type Split, unitOf } from './split.js';
import { checkTrialRun } from './trials.js';
import { latest, type OpenRun, type Rules, type World } from './world.js';

/** A case comes from a queue of the active revision, and is spared only if the candidate does not consume that. */
function isOwedAnArm(world: World, { agent, source }: OpenRun, { control, candidate }: Split): boolean {
  if (source !== 'case') return source !== 'test' && source !== 'internal';
  const queuesOf = (revision: number): string[] => latest(world.revision({ agent, revision })).queues;
  return queuesOf(control).every((queue) => queuesOf(candidate).includes(queue));
}

/** Every run passes through these, so their messages are put together only once one is needed. */
export const runRules: Rules = {
  RunRequested(world, event, content) {
    const {
      data: { run, agent, source, test },
      position,
    } = event;
    must(world.agent(agent).active !== null, 'A run was requested of an agent with no active revision.');
    must(world.runIds.add(run), 'A run was requested for a second time.');
    must((source === 'test') === (test !== undefined), 'Only a test run is pinned when it is requested, and each is.');
    const tested = !checkTrialRun(world, event) && test && world.exactly({ agent, ...test });
    if (tested && test.writes !== 'simulated')
      must(!world.lacksReview(tested), 'A revision was tested with real writes without the review that was required.');
    world.openRuns.set(run, {
      agent,
      source,
      requestedAt: position,
      test,
      startedOn: null,
      unit: unitOf(event, content),
    });
  },
  RunStarted(world, { data }) {
    const run = world.openRuns.get(data.run);
    if (run?.startedOn !== null || run.agent !== data.agent || run.source !== data.source)
      throw new Fault(`Run ${data.run} started, but was not waiting as such a run.`);
    const { active, split } = world.agent(data.agent);
    const { test } = run;
    const isAssigned = 'rollout' in data;
    if (isAssigned) checkAssigned(world.assignments, split, data, run.unit);
    else if (split && isOwedAnArm(world, run, split)) throw new Fault(`Run ${data.run} is left out of the rollout.`);
    if (test) {
      const isKept = test.revision === data.revision && test.version === data.version && test.hash === data.hash;
      must(isKept, `Test run ${data.run} started on another version than it was pinned to.`);
    } else if (isAssigned || data.revision === active) world.exactly(data);
    else
      throw new Fault(
        `Run ${data.run} is pinned to revision ${data.revision} of "${data.agent}", but ${active} was active.`,
      );
    must(world.isArmed(run) || data.mode !== 'live', 'A run started live that had to stay in dry run.');
    run.startedOn = data.revision;
  },
  RunFinished(world, { data }) {
    const run = world.openRuns.get(data.run);
    if (run?.agent !== data.agent) throw new Fault(`Run ${data.run} ended, but was not open.`);
    must(
      data.revision === (run.startedOn ?? run.test?.revision ?? null),
      'A run ended on another revision than its own.',
    );
    world.openRuns.delete(data.run);
  },
  RunReported(world, event, content) {
    checkReport(world, event);
    checkReported(world.assignments, world.agent(event.data.agent).split, event, unitOf(event, content));
  },
};
