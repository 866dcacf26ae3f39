import type { EventLog, Store } from '#libs/event-log/event-log';
import { sqliteStore } from '#libs/event-log/sqlite-log';

type Faults = {
  [Method in 'append' | 'read']?: (
    real: () => ReturnType<EventLog[Method]>,
    ...args: Parameters<EventLog[Method]>
  ) => ReturnType<EventLog[Method]>;
};

/** The SQLite store, with whatever a test puts in `faults` standing before its methods. */
export class FaultyStore {
  faults: Faults = {};
  /** The log that was opened last, without faults. */
  log!: EventLog;

  /** For the server's `store` option. */
  readonly open = (folder: string): Store => {
    const store = sqliteStore(folder);
    return { ...store, open: async (workspace) => this.wrap((this.log = await store.open(workspace))) };
  };

  /** The next appends meet these, one each. */
  onAppends(...faults: NonNullable<Faults['append']>[]) {
    this.faults.append = (real, ...args) => (faults.shift() ?? ((append) => append()))(real, ...args);
  }

  /** Keeps the next append waiting until `release`. */
  holdAppend() {
    let release!: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    const reached = new Promise<void>((resolve) => this.onAppends((real) => (resolve(), released.then(real))));
    return { reached, release };
  }

  private wrap(log: EventLog) {
    return new Proxy(log, {
      get: (_, method: keyof Faults) => {
        if (typeof log[method] !== 'function') return log[method];
        return (...args: unknown[]) => {
          const real = () => Reflect.apply(log[method], log, args);
          const fault = this.faults[method];
          return fault ? Reflect.apply(fault, undefined, [real, ...args]) : real();
        };
      },
    });
  }
}
