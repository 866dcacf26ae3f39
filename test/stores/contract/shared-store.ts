import { randomUUID } from 'node:crypto';
import { afterEach, beforeEach, expect, test } from '@jest/globals';
import { connectToStore } from '#libs/event-log/connect';
import type { Store } from '#libs/event-log/event-log';
import { sealValue } from '#libs/event-log/format';
import { until } from '../../support/until.js';
import { entries, eventLogContract } from './event-log.js';

/** Connects as another node, until the test ends. */
export function useConnections() {
  const stores: Store[] = [];
  afterEach(() => Promise.all(stores.splice(0).map((store) => store.close?.())));
  return async (url: string, onFailure: (reason: string) => void = () => {}) => {
    const store = await connectToStore(url, onFailure);
    stores.push(store);
    return store;
  };
}

/** The contract, and what a store that nodes share promises beyond it. */
export function sharedStoreContract(url: () => string) {
  const connect = useConnections();
  let name: string;
  beforeEach(() => void (name = `w-${randomUUID()}`));
  const node = async () => (await connect(url())).open(name);

  eventLogContract(() => connect(url()));

  test('what one node has appended or erased, another finds at once', async () => {
    const [one, other] = [await node(), await node()];
    for (let at = 0; at < 20; at++) {
      const piece = sealValue(at);
      // A look-up that is under way as the append lands must not answer for a later one.
      const earlier = other.length();
      await one.append(at, entries(at, 1), [piece]);
      expect(await other.length()).toBe(at + 1);
      expect((await other.contents([piece.seal])).size).toBe(1);
      await one.erase([piece.seal]);
      expect((await other.contents([piece.seal])).size).toBe(0);
      await earlier;
    }
  });

  test('of nodes that race for each position, one wins, and the losers leave no content', async () => {
    const nodes = [await node(), await node(), await node()];
    for (let at = 0; at < 20; at += 2) {
      const pieces = nodes.map((_, index) => sealValue(index));
      const sent = pieces.map(({ seal }) => entries(at, 2, seal));
      const outcomes = await Promise.all(nodes.map((log, index) => log.append(at, sent[index]!, [pieces[index]!])));
      expect(outcomes.toSorted()).toEqual(['conflict', 'conflict', 'ok']);
      const winner = outcomes.indexOf('ok');
      expect(await nodes[0]!.read(at, 10)).toEqual(sent[winner]);
      expect([...(await nodes[0]!.contents(pieces.map(({ seal }) => seal))).keys()]).toEqual([pieces[winner]!.seal]);
    }
  });

  test("a watcher hears of another node's append", async () => {
    const [store, other] = [await connect(url()), await node()];
    const log = await store.open(name);
    let heard = 0;
    store.watch!({
      moved: (workspace, length) => void (workspace === name && (heard = Math.max(heard, length))),
      missed: () => void log.length().then((length) => (heard = Math.max(heard, length))),
    });
    for (const at of [0, 3]) {
      await other.append(at, entries(at, 3), []);
      await until(() => expect(heard).toBe(at + 3));
    }
  });
}
