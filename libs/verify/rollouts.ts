import { must } from './fault.js';
import { noteProduction } from './reported.js';
import { openDraft } from './revisions.js';
import { advance, runningAs, splitFrom } from './split.js';
import { requireTried } from './trials.js';
import { latest, type Rules } from './world.js';

export const rolloutRules: Rules = {
  RolloutStarted(world, event) {
    const { data } = event;
    const [agent, draft] = [world.agent(data.agent), openDraft(world, data)];
    const named = `Revision ${data.revision} of "${data.agent}"`;
    world.exactly(data);
    must(!agent.split, `"${data.agent}" had a rollout already.`);
    must(data.control === agent.active, `${named} is set against ${data.control}, but ${agent.active} was active.`);
    must((data.mode === 'live') === (agent.liveSince !== null), `"${data.agent}" was not in the mode ${data.mode}.`);
    const isExempt = agent.liveSince === null && agent.production !== null;
    must(isExempt || !world.lacksReview(draft), `${named} was rolled out without the review that was required.`);
    must(!world.erased.has(latest(draft).config), `${named} was rolled out though it was erased.`);
    requireTried(world, data);
    agent.split = splitFrom(event);
    Object.assign(draft, { state: 'candidate', wasLive: data.mode === 'live' });
    noteProduction(world, event);
  },
  RolloutAdvanced: (world, event) => advance(world.agent(event.data.agent).split, event),
  RolloutEnded(world, event) {
    const agent = world.agent(event.data.agent);
    runningAs(agent.split, event);
    agent.split = undefined;
    if (event.data.ending !== 'completed') world.revision(event.data).state = 'frozen';
    noteProduction(world, event);
  },
};
