import { useSyncExternalStore } from 'react';
import { BASE_PATH } from './base.js';

/** A value that outlives a reload. Where the browser's storage is full or forbidden, it lasts as long as the page. */
export class Stored<Value> {
  private static readonly all = new Map<string, Stored<unknown>>();
  private readonly listeners = new Set<() => void>();
  private value: Value | undefined;

  static at<Value>(key: string, area: 'localStorage' | 'sessionStorage' = 'localStorage'): Stored<Value> {
    const id = `${area}/${key}`;
    // Servers under two paths of one host share the browser's storage, and must not share a token.
    if (!this.all.has(id)) this.all.set(id, new Stored(`revline${BASE_PATH}/${key}`, area));
    return this.all.get(id) as Stored<Value>;
  }

  private constructor(
    private readonly key: string,
    private readonly area: 'localStorage' | 'sessionStorage',
  ) {
    this.load();
    addEventListener('storage', (event) => {
      if (event.key === key && event.storageArea === window[area]) this.load();
    });
  }

  readonly get = (): Value | undefined => this.value;

  readonly subscribe = (listener: () => void): (() => void) => {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  };

  set(value: Value | undefined): void {
    try {
      if (value === undefined) window[this.area].removeItem(this.key);
      else window[this.area].setItem(this.key, JSON.stringify(value));
    } catch {
      // It is still held in memory.
    }
    this.hold(value);
  }

  private load(): void {
    try {
      this.hold((JSON.parse(window[this.area].getItem(this.key) ?? 'null') as Value | null) ?? undefined);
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
