import type { Event, EventType } from './event.js';
import type { Records } from './state.js';

type Handlers<Type extends EventType, Store> = { [T in Type]: (state: Store, event: Event<T>) => void };

/**
 * How events change a slice's records. It must handle all of `Own`, and may follow other slices' events.
 * A fold over `Records` reads only its own tables, which lets the write state and a view share it.
 */
export type Fold<Own extends EventType = never, Store = Records> = Handlers<Own, Store> &
  Partial<Handlers<EventType, Store>>;

export interface Evolver<Store> {
  follows(type: EventType): boolean;
  evolve(state: Store, event: Event): void;
}

export function combine<Store>(folds: Fold<never, Store>[]): Evolver<Store> {
  type Handler = (state: Store, event: Event) => void;
  const handlers = new Map<string, Handler[]>();
  for (const [type, handler] of folds.flatMap((fold) => Object.entries(fold))) {
    handlers.set(type, [...(handlers.get(type) ?? []), handler as Handler]);
  }
  return {
    follows: (type) => handlers.has(type),
    evolve(state, event) {
      for (const handler of handlers.get(event.type) ?? []) handler(state, event);
    },
  };
}

/** For an event that is only a record for auditors. */
export function changesNothing(): void {}
