import swagger, { type StaticDocumentSpec } from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { openApiDocument } from '#libs/api/openapi';
import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { version } from '#libs/package/manifest';
import { serveConsole } from '../console/serve.js';
import { routerPath } from './controller.js';
import { asRefusal, sendProblem } from './problems.js';

/** A name of 128 characters, each of four bytes and percent-encoded, with room for a refusal by name. */
const LONGEST_PATH_PARAMETER = 4096;
const SLOWEST_REQUEST_MILLISECONDS = 120_000;

export async function createAdapter(logger: Logger): Promise<FastifyAdapter> {
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: SLOWEST_REQUEST_MILLISECONDS,
    return503OnClosing: false,
    routerOptions: { maxParamLength: LONGEST_PATH_PARAMETER },
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) =>
      sendProblem(reply, asRefusal(error, logger)),
    skipMiddie: true,
  });
  const fastify = adapter.getInstance<FastifyInstance>();

  // Bodies stay bytes until the caller is known, and curl's default content type is no reason to refuse one.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  fastify.addHook('onRoute', (route) => {
    if (route.url === routerPath(routes.uploadFile)) route.bodyLimit = LIMITS.fileBytes;
  });

  // Made when it is first asked for, since that takes longer than the rest of a start.
  let made: Record<string, unknown> | undefined;
  const document = (): Record<string, unknown> => (made ??= openApiDocument(version));
  fastify.get('/openapi.json', document);
  await serveConsole(fastify);
  await fastify.register(swagger, { mode: 'static', specification: { document: {} } as StaticDocumentSpec });
  await fastify.register(swaggerUi, {
    routePrefix: '/docs',
    staticCSP: true,
    transformSpecification: document,
    theme: { title: 'Revline API' },
  });
  return adapter;
}
