import 'reflect-metadata';
import { existsSync } from 'node:fs';
import { type AddressInfo, isIPv6 } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { NestFactory } from '@nestjs/core';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { withItsReason } from '#libs/event-log/unavailable';
import { AppModule } from './app.module.js';
import { type NodeOptions, releaseNode, takeNode } from './platform/config/node.js';
import { createAdapter } from './platform/http/adapter.js';
import { admitBeforeReading } from './platform/http/admission.js';
import { ProblemFilter } from './platform/http/problems.js';
import { PlatformModule } from './platform/platform.module.js';
import { Reactors } from './platform/timers/reactors.js';
import { Workspaces } from './platform/workspaces/workspaces.js';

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
  const node = await takeNode(options);
  const { logger, folder, operatorFile } = node;
  const adapter = await createAdapter(node);
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: AppModule, imports: [PlatformModule.on(node)] },
    adapter,
    { logger: false, abortOnError: false, bodyParser: false },
  );
  const workspaces = app.get(Workspaces);
  app.useGlobalFilters(new ProblemFilter(logger));
  admitBeforeReading(adapter.getInstance(), workspaces);

  /** Requests end first, then the workspaces' own work, and then what the features hold. */
  async function close(): Promise<void> {
    workspaces.beginToStop();
    const deadline = setTimeout(() => app.getHttpServer().closeAllConnections(), GRACE_MILLISECONDS);
    await adapter.close();
    clearTimeout(deadline);
    await workspaces.close();
    await app.close();
    await releaseNode(node);
  }

  try {
    await app.init();
    setFlagsFromString(HEAP_GROWTH);
    await workspaces.start();
    await app.listen(options.port, options.host);
  } catch (error) {
    await close();
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw withItsReason(error);
    throw new Error(`Port ${options.port} is in use. Stop what listens there, or choose another with --port.`, {
      cause: error,
    });
  }
  app.get(Reactors).start();
  workspaces.keepWatch();
  const { port } = app.getHttpServer().address() as AddressInfo;
  const url = `http://${isIPv6(options.host) ? `[${options.host}]` : options.host}:${port}`;
  logger.info({ url, data: folder.path }, 'listening');
  let closing: Promise<void> | undefined;
  return {
    url,
    publicUrl: operatorFile.serve.publicUrl,
    adminTokenFile: existsSync(folder.adminTokenFile) ? folder.adminTokenFile : undefined,
    close: () => (closing ??= close().then(() => logger.info('stopped'))),
  };
}
