import { isErased } from '#libs/domain/kernel/erased';
import type { Seal, Sealable } from '#libs/domain/kernel/sealed';
import type { RecordReader } from '#libs/domain/kernel/state';
import type { ContentReader } from './content-reader.js';

/** What is read for a model. Its answer may quote that, so it must not go on record once any of it is erased. */
export class Reading {
  private readonly opened = new Map<Seal, string>();

  constructor(private readonly content: ContentReader) {}

  open<Value>(what: string, value: Sealable<Value>, { once = false } = {}): Promise<Value> {
    return this.content.openWhole<Value>(value, { once, onOpened: (seal) => this.opened.set(seal, what) });
  }

  /** Names what was erased after it was read. */
  lossIn(state: RecordReader): string | undefined {
    return [...this.opened].find(([seal]) => isErased(state, seal))?.[1];
  }
}
