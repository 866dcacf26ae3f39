import { expect } from '@jest/globals';
import fc from 'fast-check';
import type { Client } from '#libs/api/client';
import { refusal, type TestServer } from '../../support/server.js';
import { type Agent, CONFIGS, type Model } from './model.js';

/** A server and its model, after some steps. */
export interface World {
  server: TestServer;
  model: Model;
  admin: Client;
  operators: { name: string; client: Client }[];
  /** What has happened, as "step" or "step: problem code". */
  seen: Set<string>;
}

/** The world, with the agent and the operator that one step drew. */
export interface Turn extends World {
  agent: Agent;
  member: string;
  client: Client;
  /** Expects the first of the refusals that applies, and then gives undefined. If none does, gives the answer. */
  attempt<Answer>(call: Promise<Answer>, refusals?: Record<string, unknown>): Promise<Answer | undefined>;
}

export interface Step {
  name: string;
  play(world: World): Promise<void>;
}

/** A kind of step. It calls the server, checks the answer against the model, and moves the model on. */
export function step<Args extends object>(
  name: string,
  weight: number,
  args: { [Name in keyof Args]: fc.Arbitrary<Args[Name]> },
  play: (turn: Turn, args: Args) => Promise<unknown>,
): fc.WeightedArbitrary<Step> {
  const arbitrary = fc.tuple(choice, choice, fc.record<Args>(args)).map(([agent, operator, drawn]) => ({
    name,
    toString: () => `${name}(${JSON.stringify({ agent, operator, ...drawn })})`,
    async play(world: World) {
      const { name: member, client } = pick(world.operators, operator);
      const attempt: Turn['attempt'] = async (call, refusals = {}) => {
        const code = Object.keys(refusals).find((candidate) => refusals[candidate]);
        world.seen.add(code ? `${name}: ${code}` : name);
        if (!code) return call;
        expect({ [name]: (await refusal(call)).code }).toEqual({ [name]: code });
        return undefined;
      };
      const turn = { ...world, agent: pick(world.model.agents, agent), member, client, attempt };
      const { active } = turn.agent;
      await play(turn, drawn);
      if (turn.agent.active !== active) turn.agent.switchedAt = world.server.clock.now();
      await pointersAgree(turn);
    },
  }));
  return { weight, arbitrary };
}

/** A command that changes nothing is answered from the scheduler's own state, and a read from the views. */
async function pointersAgree({ admin, agent: { name: agent, active } }: Turn) {
  const answers = await Promise.all([admin.changeSettings({ agent }), admin.getAgent({ agent })]);
  expect(answers.map(({ activeRevision }) => activeRevision)).toEqual([active.number, active.number]);
}

/** Steps are drawn before there is anything to choose from, so they hold a number for `pick`. */
export const choice = fc.nat(59);
export const config = fc.constantFrom(...CONFIGS);
export const seldom = fc.nat(4).map((drawn) => drawn === 4);
export const replaces = fc.constantFrom('unsaid', 'unsaid', 'unsaid', 'active', 'active', 'stale');

export function pick<Item>(items: Item[], drawn: number) {
  return items[drawn % items.length];
}

/** Mostly one of the likely ones, since a history of refusals gets nowhere. */
export function prefer<Item>(likely: Item[], all: Item[], drawn: number) {
  return pick(likely.length > 0 && drawn < 48 ? likely : all, drawn);
}

export function replacing(agent: Agent, said: 'unsaid' | 'active' | 'stale') {
  return said === 'unsaid' ? undefined : agent.active.number + (said === 'stale' ? 1 : 0);
}
