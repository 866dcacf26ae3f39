import { EventEmitter } from 'node:events';

export interface Proposed {
  id: string;
  type: string;
  contentType: string;
  data: Uint8Array;
}

export type Recorded = Proposed & { stream: string; revision: number; position: number };

/** The rules of EventStoreDB's streams that the adapter relies on, as its documentation gives them. */
export class StandInStreams extends EventEmitter<{ recorded: [Recorded] }> {
  readonly streams = new Map<string, Recorded[]>();
  /** It keeps the events of deleted streams, as before a scavenge. */
  readonly all: Recorded[] = [];
  readonly tombstoned = new Set<string>();

  /** `expected` is the last revision, or -1 for no stream. */
  append(stream: string, expected: number, events: Proposed[]): 'ok' | 'wrong-revision' | 'too-large' | 'deleted' {
    if (events.reduce((bytes, { data, type }) => bytes + data.length + 2 * type.length, 0) > 2 ** 20)
      return 'too-large';
    if (this.tombstoned.has(stream)) return 'deleted';
    const present = this.streams.get(stream) ?? [];
    if (expected !== present.length - 1) {
      // A retry is known by its ids alone. Payloads are not compared.
      return events.every(({ id }, index) => present[expected + 1 + index]?.id === id) ? 'ok' : 'wrong-revision';
    }
    const recorded = events.map((event, index) => ({
      ...event,
      stream,
      revision: present.length + index,
      position: this.all.length + index,
    }));
    this.streams.set(stream, [...present, ...recorded]);
    this.all.push(...recorded);
    for (const event of recorded) this.emit('recorded', event);
    return 'ok';
  }

  tombstone(stream: string) {
    this.streams.delete(stream);
    this.tombstoned.add(stream);
  }
}
