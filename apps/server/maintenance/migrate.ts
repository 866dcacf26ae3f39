import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { connectToStore } from '#libs/event-log/connect';
import type { Store } from '#libs/event-log/event-log';
import { migrate, type MigratedLog } from '#libs/event-log/migration';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { withItsReason } from '#libs/event-log/unavailable';
import { fileNameFor } from '#libs/sqlite/files';
import { DataFolder } from '../platform/config/data-folder.js';
import { requireAllSeen } from '../platform/workspaces/journal.js';
import { readMark } from '../platform/workspaces/journal-file.js';

/** Whatever looks like a connection string is one, so that a mistyped URL never becomes a folder named by a password. */
export function isStoreUrl(place: string): boolean {
  return /^[\w+]{2,}:|:\/\/|password=/.test(place);
}

/** Each place is a store's URL, or a data folder, which no server can use meanwhile. */
export async function* migrateBetween(from: string, to: string): AsyncGenerator<MigratedLog, void> {
  if (from === to || (!isStoreUrl(from) && resolve(from) === resolve(to)))
    throw new Error('The source and the target are the same place.');
  if (!isStoreUrl(from) && !existsSync(join(from, 'logs')))
    throw new Error(`${resolve(from)} holds no log. Name the data folder, or a store's URL, with --from.`);
  const stores: Store[] = [];
  const open = async (place: string): Promise<Store> => {
    const store = isStoreUrl(place) ? await connectToStore(place, () => undefined) : storeInFolder(place);
    stores.push(store);
    return store;
  };
  try {
    const source = await open(from);
    yield* migrate(isStoreUrl(from) ? source : heldToJournals(source, join(from, 'journals')), await open(to));
  } catch (error) {
    throw withItsReason(error);
  } finally {
    for (const store of stores) await store.close?.();
  }
}

/** The target's nodes have no journal of these logs, so they would serve one that has lost events. */
function heldToJournals(store: Store, journals: string): Store {
  return {
    async open(name) {
      const log = await store.open(name);
      await requireAllSeen(log, readMark(join(journals, fileNameFor(name))), name).catch(async (error: unknown) => {
        await log.close();
        throw error;
      });
      return log;
    },
  };
}

function storeInFolder(path: string): Store {
  const folder = DataFolder.take(path);
  return { ...sqliteStore(folder.logs), close: () => Promise.resolve(folder.release()) };
}
