import { useSyncExternalStore } from 'react';
import { BASE_PATH } from './base.js';

/**
 * With "window", each window has its own value, which no other changes under its hands. The last one that was set is
 * also left for the next window to begin with, in case this one is closed.
 */
export type Area = 'localStorage' | 'sessionStorage' | 'window';

/** A value that outlives a reload. Where the browser's storage is full or forbidden, it lasts as long as the page. */
export class Stored<Value> {
  private static readonly all = new Map<string, Stored<unknown>>();
  private readonly listeners = new Set<() => void>();
  private value: Value | undefined;

  static at<Value>(key: string, area: Area = 'localStorage'): Stored<Value> {
    const id = `${area}/${key}`;
    // Servers under two paths of one host share the browser's storage, and must not share a token.
    if (!this.all.has(id)) this.all.set(id, new Stored(`revline${BASE_PATH}/${key}`, area));
    return this.all.get(id) as Stored<Value>;
  }

  private constructor(
    private readonly key: string,
    private readonly area: Area,
  ) {
    this.load();
    addEventListener('storage', (event) => {
      if (event.key === key && area !== 'window' && event.storageArea === window[area]) this.load();
    });
  }

  readonly get = (): Value | undefined => this.value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  set(value: Value | undefined): void {
    try {
      for (const storage of this.storages()) {
        if (value !== undefined) storage.setItem(this.key, JSON.stringify(value));
        else if (this.area !== 'window' || storage.getItem(this.key) === JSON.stringify(this.value))
          storage.removeItem(this.key);
      }
    } catch {
      // It is still held in memory.
    }
    this.hold(value);
  }

  private storages(): Storage[] {
    return this.area === 'window' ? [sessionStorage, localStorage] : [window[this.area]];
  }

  private load(): void {
    try {
      const text = this.storages()
        .map((storage) => storage.getItem(this.key))
        .find((item) => item !== null);
      this.hold((JSON.parse(text ?? 'null') as Value | null) ?? undefined);
    } catch {
      this.hold(undefined);
    }
  }

  private hold(value: Value | undefined): void {
    this.value = value;
    for (const listener of this.listeners) listener();
  }
}

export function useStored<Value>(stored: Stored<Value>): Value | undefined {
  return useSyncExternalStore(stored.subscribe, stored.get);
}
