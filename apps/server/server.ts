import 'reflect-metadata';
import { existsSync } from 'node:fs';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { ServerModule } from './app.module.js';
import { type NodeOptions, startNode, stopNode } from './platform/config/node.js';
import { createAdapter } from './platform/http/adapter.js';
import { ProblemFilter } from './platform/http/problems.js';
import { Reactors } from './platform/timers/reactors.js';

/** How long a stop waits for requests that are still being sent or read. */
const GRACE_MILLISECONDS = 5000;

/** On a machine with memory to spare, V8 would let garbage grow to three times the live heap before collecting. */
const HEAP_GROWTH = '--heap-growing-percent=50';

export interface ServerOptions extends NodeOptions {
  port: number;
  host: string;
}

export interface RunningServer {
  url: string;
  publicUrl: string | undefined;
  adminTokenFile: string | undefined;
  close(): Promise<void>;
}

export async function startServer(options: ServerOptions): Promise<RunningServer> {
  const deployment = await startNode(options);
  // Not before, since it slows a rebuild.
  setFlagsFromString(HEAP_GROWTH);
  const { logger, folder, operatorFile } = deployment.parts;
  const app = await NestFactory.create<NestFastifyApplication>(
    ServerModule.on(deployment),
    await createAdapter(deployment),
    {
      logger: false,
      abortOnError: false,
      bodyParser: false,
    },
  );
  app.useGlobalFilters(new ProblemFilter(logger));

  async function close(): Promise<void> {
    deployment.beginToStop();
    const deadline = setTimeout(() => app.getHttpServer().closeAllConnections(), GRACE_MILLISECONDS);
    await app.close();
    clearTimeout(deadline);
    await stopNode(deployment);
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
  app.get(Reactors).start();
  deployment.keepWatch();
  const { port } = app.getHttpServer().address() as AddressInfo;
  const url = `http://${isIPv6(options.host) ? `[${options.host}]` : options.host}:${port}`;
  logger.info({ url, data: folder.path }, 'listening');
  let closing: Promise<void> | undefined;
  return {
    url,
    publicUrl: operatorFile.serve.publicUrl,
    adminTokenFile: existsSync(folder.adminTokenFile) ? folder.adminTokenFile : undefined,
    close: () => (closing ??= close()),
  };
}
