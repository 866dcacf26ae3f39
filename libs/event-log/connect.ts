import type { Store } from './event-log.js';
import { type OnFailure, Outage } from './unavailable.js';

/** A client is loaded only once its store is chosen. The URL may hold a password, so no message quotes it. */
export async function connectToStore(url: string, onFailure: OnFailure): Promise<Store> {
  if (/^postgres(ql)?:\/\//.test(url)) {
    const { postgresStore } = await import('./postgres/store.js');
    return postgresStore(url, new Outage('PostgreSQL', onFailure));
  }
  if (/^(esdb|kurrentdb)(\+discover)?:\/\//.test(url)) {
    const { esdbStore } = await import('./esdb/store.js');
    return esdbStore(url.replace(/^kurrentdb/, 'esdb'), new Outage('EventStoreDB', onFailure));
  }
  throw new Error("A store's URL begins with postgres:// or esdb://. For SQLite, leave REVLINE_STORE unset.");
}
