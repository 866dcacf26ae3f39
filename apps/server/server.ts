import 'reflect-metadata';
import { existsSync } from 'node:fs';
import { type AddressInfo, isIPv6 } from 'node:net';
import { dirname, resolve } from 'node:path';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { pino } from 'pino';
import { type Clock, systemClock } from '#libs/clock/clock';
import { Connectors } from '#libs/connectors/connectors';
import type { Store } from '#libs/event-log/event-log';
import { sqliteStore } from '#libs/event-log/sqlite-log';
import { issueAdminToken, makeAdminToken } from './deployment/admin-token.js';
import { DataFolder } from './deployment/data-folder.js';
import { Deployment } from './deployment/deployment.js';
import { readOperatorFile } from './deployment/operator-file.js';
import { createAdapter } from './http/adapter.js';
import { ProblemFilter } from './http/problems.js';
import { Reactors } from './reactors/reactors.js';
import { ServerModule } from './server.module.js';

/** How long a stop waits for requests that are still being sent or read. */
const GRACE_MILLISECONDS = 5000;

export interface ServerOptions {
  data: string;
  port: number;
  host: string;
  /** The path of the operator's file. */
  config?: string;
  key?: string;
  /** For the first start, or with `resetAdminToken`. */
  adminToken?: string;
  resetAdminToken?: boolean;
  /** Why the logs were put back from a backup. It goes on record in each. */
  restored?: string;
  logLevel?: string;
  clock?: Clock;
  /** Opens the store, given the folder for logs. */
  store?: (folder: string) => Store;
}

export interface RunningServer {
  url: string;
  adminTokenFile: string | undefined;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const deployment = await startDeployment(options);
  const { logger, folder } = deployment.parts;
  const app = await NestFactory.create<NestFastifyApplication>(
    ServerModule.on(deployment),
    await createAdapter(logger),
    {
      logger: false,
      abortOnError: false,
      bodyParser: false,
    },
  );
  app.useGlobalFilters(new ProblemFilter(logger));
  const reactors = app.get(Reactors);

  async function close(): Promise<void> {
    deployment.beginToStop();
    const deadline = setTimeout(() => app.getHttpServer().closeAllConnections(), GRACE_MILLISECONDS);
    await Promise.all([reactors.woundDown(), app.close()]);
    clearTimeout(deadline);
    await deployment.close();
    logger.info('stopped');
  }

  try {
    await app.listen(options.port, options.host);
  } catch (error) {
    await close();
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${options.port} is in use. Stop what listens there, or choose another with --port.`, {
      cause: error,
    });
  }
  reactors.start();
  const { port } = app.getHttpServer().address() as AddressInfo;
  const url = `http://${isIPv6(options.host) ? `[${options.host}]` : options.host}:${port}`;
  logger.info({ url, data: folder.path }, 'listening');
  let closing: Promise<void> | undefined;
  return {
    url,
    adminTokenFile: existsSync(folder.adminTokenFile) ? folder.adminTokenFile : undefined,
    close: () => (closing ??= close()),
  };
}

async function startDeployment(options: ServerOptions): Promise<Deployment> {
  const { clock = systemClock, store = sqliteStore } = options;
  const logger = pino(
    { level: options.logLevel ?? 'info', timestamp: pino.stdTimeFunctions.isoTime, base: undefined },
    process.stderr,
  );
  const operatorFile = readOperatorFile(options.config);
  const folder = DataFolder.take(options.data);
  let deployment: Deployment | undefined;
  try {
    const key = folder.key(options.key);
    const connectors = new Connectors(operatorFile.connectors, dirname(resolve(options.config ?? '')), clock, logger);
    const { restored } = options;
    deployment = new Deployment({
      folder,
      key,
      store: store(folder.logs),
      operatorFile,
      connectors,
      clock,
      logger,
      restored,
    });
    await connectors.start();
    const adminToken = (): string => makeAdminToken(folder, options.adminToken);
    const home = await deployment.start(adminToken);
    if (options.resetAdminToken) await issueAdminToken(home, adminToken());
    return deployment;
  } catch (error) {
    if (deployment) await deployment.close();
    else folder.release();
    throw error;
  }
}
