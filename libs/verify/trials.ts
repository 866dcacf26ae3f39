import type { Entry } from '#libs/domain/kernel/event';
import { Fault, must } from './fault.js';
import { latest, type OpenTrial, type World } from './world.js';

function openTrial(world: World, id: string): OpenTrial {
  const trial = world.openTrials.get(id);
  if (!trial) throw new Fault(`Trial ${id} was not running.`);
  return trial;
}

/** An agent and its staging copies share their trials. */
function keyOf(world: World, agent: string, hash: string): string {
  return `${world.agent(agent).production ?? agent} ${hash}`;
}

export const trialRules = {
  TrialStarted(world: World, { data, actor }: Entry<'TrialStarted'>): void {
    const { trial, agent, base, candidate } = data;
    const { production } = world.agent(agent);
    must(!world.openTrials.has(trial), `Trial ${trial} was running already.`);
    must(production === (data.production ?? null), `Trial ${trial} names another agent's production.`);
    world.exactly({ agent, ...candidate });
    must(world.exactly({ agent, ...base }).debut !== undefined, `Trial ${trial} is against a draft.`);
    must(!data.byOperator || world.isOperator(actor, production ?? agent), `${actor} started a trial as an operator.`);
    world.openTrials.set(trial, { ...data, startedBy: actor, runs: 0 });
  },

  TrialConcluded(world: World, { data }: Entry<'TrialConcluded'>): void {
    const { trial: id, verdict, counts } = data;
    const { agent, base, candidate, examplesHash, size, runs, byOperator } = openTrial(world, id);
    must(
      data.baseHash === base.hash && data.candidateHash === candidate.hash && data.examplesHash === examplesHash,
      `Trial ${id} concluded on other hashes than it began with.`,
    );
    must(data.runs === runs, `Trial ${id} had ${runs} runs, not ${data.runs}.`);
    const isWhole = runs >= 2 * size && counts.pending === 0;
    must(verdict !== 'passed' || (isWhole && counts.broken === 0), `Trial ${id} passed with a run missing or a break.`);
    world.openTrials.delete(id);

    const key = keyOf(world, agent, candidate.hash);
    const hadFailed = world.tried.get(key)?.hasFailed === true;
    if (hadFailed && !byOperator && verdict !== 'failed') return;
    const passedAgainst = verdict === 'passed' ? base.hash : undefined;
    world.tried.set(key, { hasFailed: hadFailed || verdict === 'failed', passedAgainst });
  },
};

/** Returns whether the run is a trial's. It then has the version that the trial began with, whatever was saved since. */
export function checkTrialRun(world: World, { data, actor }: Entry<'RunRequested'>): boolean {
  const place = 'trial' in data ? data.trial : undefined;
  if (!place) return false;
  const trial = openTrial(world, place.id);
  const [{ test }, { revision, version, hash }] = [data, trial[place.side]];
  const isAsPlanned =
    test?.writes === 'simulated' && test.revision === revision && test.version === version && test.hash === hash;
  must(isAsPlanned && data.agent === trial.agent, `Run ${data.run} is no simulated test of its side of the trial.`);
  must(
    !trial.reserved || actor === trial.startedBy,
    `${actor} claimed a run of a trial that was another's to execute.`,
  );
  trial.runs++;
  return true;
}

/** For a revision that has never been active, while the revision before it is still active. */
export function requireTried(
  world: World,
  { agent, revision, hash }: { agent: string; revision: number; hash: string },
): void {
  if (!world.requireTrial || world.agent(agent).active === null) return;
  must(
    world.tried.get(keyOf(world, agent, hash))?.passedAgainst === latest(world.activeOf(agent)).hash,
    `Revision ${revision} of "${agent}" was released without the trial that was required.`,
  );
}
