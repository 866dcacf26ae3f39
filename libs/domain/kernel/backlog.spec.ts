import { test } from '@jest/globals';
import { asking, given } from '../testing/given.js';
import { Backlog, type Waiting } from './backlog.js';
import type { State, StateReader } from './state.js';

const backlog = new Backlog('work');
const item = (lane: string, since: number, rank = 0): Waiting => ({ id: `${lane}-${since}`, lane, since, rank });
const added = (...items: Waiting[]) =>
  asking(({ state }) => items.forEach((each) => backlog.add(state as State, each)));
const taken = (each: Waiting) => asking(({ state }) => backlog.remove(state as State, each));
const offered = (state: StateReader) => Array.from(backlog.offered(state), ({ id }) => id);

test('each lane offers one item, and the oldest of those comes first', () =>
  given()
    .when(added(item('b', 9), item('a', 10), item('b', 11)))
    .thenReads(offered, ['b-9', 'a-10']));

test('within a lane a lower rank goes before an older item', () =>
  given()
    .when(added(item('a', 1, 1), item('b', 2), item('a', 3)))
    .thenReads(offered, ['b-2', 'a-3']));

test('a lane moves up only when its next item leaves', () => {
  const three = added(item('a', 1), item('a', 2), item('a', 3));
  given(three)
    .when(taken(item('a', 2)))
    .thenReads(offered, ['a-1']);
  given(three, taken(item('a', 2)))
    .when(taken(item('a', 1)))
    .thenReads(offered, ['a-3']);
});

test('an empty lane offers nothing', () =>
  given(added(item('a', 1)))
    .when(taken(item('a', 1)))
    .thenReads(offered, []));
