import { dirname, resolve } from 'node:path';
import { type Logger, pino } from 'pino';
import { type Clock, systemClock } from '#libs/clock/clock';
import { SteadyClock } from '#libs/clock/steady-clock';
import { Connectors } from '#libs/connectors/connectors';
import { connectToStore } from '#libs/event-log/connect';
import type { Store } from '#libs/event-log/event-log';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { withItsReason } from '#libs/event-log/unavailable';
import { errorSerializer } from '#libs/redaction/logged-error';
import { discardUnknownAdminToken, issueAdminToken, makeAdminToken } from '../workspaces/admin-token.js';
import { Deployment } from '../workspaces/workspaces.js';
import { DataFolder } from './data-folder.js';
import { readOperatorFile } from './operator-file.js';
import { operatorSecrets } from './operator-secrets.js';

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

/** Takes the data folder, reaches the store and opens `default`. A failure leaves nothing held. */
export async function startNode(options: NodeOptions): Promise<Deployment> {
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
  let store: Store | undefined;
  let deployment: Deployment | undefined;
  try {
    const key = folder.key(options.key);
    store = await openStore(options, folder, logger);
    const clock = SteadyClock.of(options.clock ?? store.clock ?? systemClock);
    let tokenMade = false;
    const adminToken = (): string => {
      tokenMade = options.adminToken === undefined;
      return makeAdminToken(folder, options.adminToken);
    };
    const connectors = new Connectors(operatorFile.connectors, dirname(resolve(options.config ?? '')), clock, logger);
    deployment = new Deployment(
      { folder, key, store, operatorFile, connectors, clock, logger, restored: options.restored },
      adminToken,
    );
    await connectors.start();
    await deployment.start();
    if (tokenMade) discardUnknownAdminToken(folder, deployment.home);
    if (options.resetAdminToken) await issueAdminToken(deployment.home, adminToken());
    return deployment;
  } catch (error) {
    await deployment?.close();
    await store?.close?.();
    folder.release();
    throw withItsReason(error);
  }
}

export async function stopNode(deployment: Deployment): Promise<void> {
  await deployment.close();
  await deployment.parts.store.close?.();
  deployment.parts.folder.release();
}

async function openStore({ store = sqliteStore }: NodeOptions, folder: DataFolder, logger: Logger): Promise<Store> {
  if (typeof store !== 'string') return store(folder.logs);
  return connectToStore(store, (reason) => logger.error({ reason }, 'the store failed'));
}
