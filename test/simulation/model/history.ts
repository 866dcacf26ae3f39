import fc from 'fast-check';
import { checked } from '../../support/checked-client.js';
import type { TestServer } from '../../support/server.js';
import { Agent, CONFIGS, Model, QUEUES } from './model.js';
import type { Step, World } from './step.js';
import { activationSteps } from './steps/activation.js';
import { draftSteps } from './steps/drafts.js';
import { gitSteps } from './steps/from-git.js';
import { runSteps } from './steps/runs.js';
import { wiringSteps } from './steps/wiring.js';

const steps = fc.oneof(...draftSteps, ...activationSteps, ...gitSteps, ...runSteps, ...wiringSteps);

export function histories(longest: number) {
  return fc.noBias(fc.array(steps, { maxLength: longest, size: 'max' }));
}

/** Sets up two operators and two agents on a new server. */
export async function begin(server: TestServer): Promise<World> {
  const world: World = { server, model: new Model(), admin: checked(server.admin), operators: [], seen: new Set() };
  for (const name of ['ops-1', 'ops-2'])
    world.operators.push({ name, client: checked(await server.member(name, 'operator')) });
  const [{ name: member, client }] = world.operators;
  for (const name of QUEUES) await client.createQueue({ name });
  await client.createAgent({ name: 'invoices', config: CONFIGS[0] });
  await client.pushAgentFile({ agent: 'prüfer', config: CONFIGS[2] });
  world.model.agents.push(
    new Agent('invoices', CONFIGS[0], member),
    new Agent('prüfer', CONFIGS[2], member, { by: 'push' }),
  );
  return world;
}

export async function play(world: World, history: Step[]) {
  for (const step of history) {
    world.server.clock.jump(10);
    await step.play(world);
  }
}

/** For any test that wants a varied log. The same seed gives the same history. */
export async function playRandomHistory(server: TestServer, { seed, length }: { seed: number; length: number }) {
  const world = await begin(server);
  await play(world, fc.sample(fc.noBias(steps), { seed, numRuns: length }));
  return world;
}
