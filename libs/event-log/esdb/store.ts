import type { Store } from '../event-log.js';
import type { Outage } from '../unavailable.js';
import { EsdbLog, LOG_PREFIX } from './log.js';
import { Streams } from './streams.js';

export function esdbStore(url: string, outage: Outage): Store {
  let streams: Streams;
  try {
    streams = new Streams(url, outage);
  } catch {
    // The client's own message quotes the URL, with its password.
    throw new Error(
      'The EventStoreDB URL is malformed, or names a certificate file that is missing. It reads like esdb://user:password@host:2113?tls=true.',
    );
  }
  return {
    open: async (workspace) => new EsdbLog(await nameInStreams(workspace, streams), streams),
    watch: (watcher) => void streams.watch(LOG_PREFIX, watcher),
    close: () => streams.close(),
  };
}

/**
 * The server says that a stream is deleted in gRPC metadata that holds its name, and that carries only ASCII. A log
 * that was begun under the name as it is stays there.
 */
async function nameInStreams(workspace: string, streams: Streams): Promise<string> {
  const encoded = encodeURIComponent(workspace);
  return encoded === workspace || (await streams.length(LOG_PREFIX + workspace)) > 0 ? workspace : encoded;
}
