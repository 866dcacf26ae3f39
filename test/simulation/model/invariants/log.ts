import { expect } from '@jest/globals';
import { EVENTS } from '#libs/domain/events';
import { Envelope, type Event } from '#libs/domain/kernel/event';
import { TEXT_MARK } from '../model.js';
import type { World } from '../step.js';

async function entriesOf({ server }: World) {
  return (await server.events()).map(({ entry }) => entry as Event);
}

export async function entriesFitTheirSchemas(world: World) {
  const entries = await entriesOf(world);
  entries.forEach((entry, position) => {
    const { type, data, seals, ...envelope } = entry;
    expect(Envelope.parse(envelope)).toEqual({ ...envelope, position });
    expect([EVENTS[type].data.parse(data), EVENTS[type].seals.parse(seals)]).toEqual([data, seals]);
    expect(entry.time >= (entries[position - 1]?.time ?? '')).toBe(true);
  });
  expect(JSON.stringify(entries)).not.toContain(TEXT_MARK);
}

/** One active revision, frozen revisions unchanged, and every run on what was active at its position. */
export async function theLogKeepsTheRules(world: World) {
  const active = new Map<string, { revision: number; version: number; hash: string }>();
  const frozen = new Map<string, string>();
  for (const { type, data } of await entriesOf(world)) {
    if (type === 'RevisionActivated' || type === 'RevisionRolledBack') {
      const { agent, revision, version, hash, previous } = data;
      expect(previous).toBe(active.get(agent)?.revision ?? null);
      expect(frozen.get(`${agent} ${revision}`)).toBe(type === 'RevisionActivated' ? undefined : hash);
      frozen.set(`${agent} ${revision}`, hash);
      active.set(agent, { revision, version, hash });
    }
    if (type === 'RevisionSaved' || type === 'DraftEdited' || type === 'DraftForked')
      expect(frozen.has(`${data.agent} ${data.revision}`)).toBe(false);
    if (type === 'RunStarted' && data.source !== 'test') expect(data).toMatchObject(active.get(data.agent)!);
  }
  for (const agent of world.model.agents) expect(active.get(agent.name)?.revision).toBe(agent.active.number);
}
