import {
  encodeKey,
  type Key,
  recorded,
  scanAll,
  type State,
  type StateReader,
  type RecordReader,
  type Table,
  table,
} from './state.js';

export interface Waiting {
  lane: string;
  /** Within a lane, lower ranks go first, and then the oldest. */
  rank: number;
  /** The position at which it began to wait. */
  since: number;
  id: string;
}

type Offers<Item> = Table<[since: number, lane: string], Item>;

function keyOf({ lane, rank, since }: Waiting): [string, number, number] {
  return [lane, rank, since];
}

/**
 * Work that waits in lanes. Only each lane's next item is ordered against the others, so a claim steps over a
 * blocked lane at once, however long it is. Each group of lanes is ordered apart, so a claim never meets the lanes of
 * a group that it does not ask for.
 */
export class Backlog<Item extends Waiting = Waiting> {
  private readonly lanes: Table<[lane: string], { count: number; next: Item }>;
  private readonly items: Table<[lane: string, rank: number, since: number], Item>;
  private readonly offers: (group: string) => Offers<Item>;

  constructor(
    name: string,
    private readonly groups: readonly string[] = ['all'],
    private readonly groupOf: (item: Item) => string = () => 'all',
  ) {
    this.lanes = table(`${name}_lanes`);
    this.items = table(`${name}_items`);
    const offers = new Map(groups.map((group): [string, Offers<Item>] => [group, table(`${name}_${group}_offers`)]));
    this.offers = (group) => offers.get(group)!;
  }

  add(state: State, item: Item): void {
    state.put(this.items, keyOf(item), item);
    const lane = state.get(this.lanes, [item.lane]);
    const next = lane && precedes(keyOf(lane.next), keyOf(item)) ? lane.next : item;
    this.setLane(state, item.lane, (lane?.count ?? 0) + 1, lane?.next, next);
  }

  remove(state: State, item: Waiting): void {
    state.delete(this.items, keyOf(item));
    const { count, next } = recorded(state, this.lanes, [item.lane]);
    const successor = (): Item | undefined => (count > 1 ? state.scan(this.items, [item.lane], 1)[0] : undefined);
    this.setLane(state, item.lane, count - 1, next, next.id === item.id ? successor() : next);
  }

  next(state: RecordReader, lane: string): Item | undefined {
    return state.get(this.lanes, [lane])?.next;
  }

  firsts(state: StateReader, lane: string, limit: number): Item[] {
    return state.scan(this.items, [lane], limit);
  }

  count(state: RecordReader, lane: string): number {
    return state.get(this.lanes, [lane])?.count ?? 0;
  }

  /** In all lanes together. */
  size(state: StateReader): number {
    return [...this.offered(state)].reduce((size, { lane }) => size + this.count(state, lane), 0);
  }

  all(state: StateReader): Iterable<Item> {
    return scanAll(state, this.items, [], keyOf);
  }

  /** Each lane's next item, oldest first. */
  offered(state: StateReader, groups = this.groups): Iterable<Item> {
    return oldestFirst(
      groups.map((group) => scanAll(state, this.offers(group), [], ({ since, lane }) => [since, lane])),
    );
  }

  private setLane(state: State, lane: string, count: number, offered: Item | undefined, next: Item | undefined): void {
    if (next) state.put(this.lanes, [lane], { count, next });
    else state.delete(this.lanes, [lane]);
    if (offered === next) return;
    if (offered) state.delete(this.offers(this.groupOf(offered)), [offered.since, lane]);
    if (next) state.put(this.offers(this.groupOf(next)), [next.since, lane], next);
  }
}

/** Merges lists that are each oldest first. */
function* oldestFirst<Item extends Waiting>(lists: Iterator<Item, void>[]): Generator<Item, void> {
  const heads: { item: Item; rest: Iterator<Item, void> }[] = [];
  const advance = (rest: Iterator<Item, void>): void => {
    const { done, value } = rest.next();
    if (!done) heads.push({ item: value, rest });
  };
  lists.forEach(advance);
  while (heads.length > 0) {
    const { item, rest } = heads.sort((left, right) => right.item.since - left.item.since).pop()!;
    yield item;
    advance(rest);
  }
}

function precedes(left: Key, right: Key): boolean {
  return encodeKey(left) < encodeKey(right);
}
