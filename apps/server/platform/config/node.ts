import { type Logger, pino } from 'pino';
import { type Clock, systemClock } from '#libs/clock/clock';
import { SteadyClock } from '#libs/clock/steady-clock';
import { connectToStore } from '#libs/event-log/connect';
import type { Store } from '#libs/event-log/event-log';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { withItsReason } from '#libs/event-log/unavailable';
import { errorSerializer } from '#libs/redaction/logged-error';
import { DataFolder } from './data-folder.js';
import { OperatorFile, operatorSecrets, readOperatorFile } from './operator-file.js';

export interface NodeOptions {
  data: string;
  /** The path of the operator's file. */
  config?: string;
  /** Hides it whatever the operator's file says. */
  hideAgentSource?: boolean;
  key?: string;
  /** For the first start, or with `resetAdminToken`. */
  adminToken?: string;
  resetAdminToken?: boolean;
  /** Why the logs were put back from a backup. It goes on record in each. */
  restored?: string;
  logLevel?: string;
  clock?: Clock;
  /** A shared store's URL, or what opens a store given the folder for logs. SQLite by default. */
  store?: string | ((folder: string) => Store);
}

/** What this process was started with, and holds until it stops. */
export interface ServerNode {
  options: NodeOptions;
  operatorFile: OperatorFile;
  folder: DataFolder;
  key: string;
  store: Store;
  clock: Clock;
  logger: Logger;
}

/** For `@Inject`. Only the platform and modules take the whole node. */
export const NODE = Symbol('node');
export const OPERATOR_FILE = Symbol('operator file');
export const KEY = Symbol('key');
export const CLOCK = Symbol('clock');
export const LOGGER = Symbol('logger');

/** Takes the data folder and reaches the store. A failure leaves nothing held. */
export async function takeNode(options: NodeOptions): Promise<ServerNode> {
  const operatorFile = readOperatorFile(options.config);
  const serializers = { err: errorSerializer(operatorSecrets(operatorFile)) };
  const logger = pino(
    { level: options.logLevel ?? 'info', timestamp: pino.stdTimeFunctions.isoTime, base: undefined, serializers },
    process.stderr,
  );
  if (options.hideAgentSource) operatorFile.serve.hideAgentSource = true;
  if (typeof options.store === 'string' && options.key === undefined) {
    throw new Error(
      'A shared store needs REVLINE_KEY, the same on every node. Make one with "openssl rand -base64 32", or take that of the data folder that you migrated.',
    );
  }
  const folder = DataFolder.take(options.data);
  try {
    const key = folder.key(options.key);
    const store = await openStore(options, folder, logger);
    const clock = SteadyClock.of(options.clock ?? store.clock ?? systemClock);
    return { options, operatorFile, folder, key, store, clock, logger };
  } catch (error) {
    folder.release();
    throw withItsReason(error);
  }
}

export async function releaseNode({ store, folder }: ServerNode): Promise<void> {
  await store.close?.();
  folder.release();
}

async function openStore({ store = sqliteStore }: NodeOptions, folder: DataFolder, logger: Logger): Promise<Store> {
  if (typeof store !== 'string') return store(folder.logs);
  return connectToStore(store, (reason) => logger.error({ reason }, 'the store failed'));
}
