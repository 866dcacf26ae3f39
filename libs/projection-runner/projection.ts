import type Database from 'better-sqlite3';
import type { EntitySchemaOptions } from 'typeorm';
import type { EventType } from '#libs/domain/kernel/event';
import type { StoredEvent } from '#libs/event-log/format';

export type Entity = EntitySchemaOptions<Record<string, unknown>>;

/** Two connections to a view's file, so that a read never meets an open transaction. */
export interface Connections {
  writing: Database.Database;
  reading: Database.Database;
}

export interface View<Reader> {
  /** Runs inside the transaction that also holds the checkpoint. */
  apply(batch: StoredEvent[]): void;
  reader: Reader;
  /** Drops whatever the reader keeps in memory. */
  forget?(): void;
}

/** A read model in a file of its own, which may be deleted. It stores seals, never text. */
export interface Projection<Reader = unknown> {
  name: string;
  /** Raise it when the rows or their meaning change. The view then rebuilds by itself. */
  version: number;
  entities: Entity[];
  follows(type: EventType): boolean;
  open(connections: Connections): View<Reader>;
}
