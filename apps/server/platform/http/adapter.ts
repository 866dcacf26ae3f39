import swagger, { type StaticDocumentSpec } from '@fastify/swagger';
import swaggerUi from '@fastify/swagger-ui';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import type { FastifyInstance, FastifyReply, FastifyServerOptions } from 'fastify';
import { openApiDocument } from '#libs/api/openapi';
import { routes } from '#libs/api/routes';
import { LIMITS } from '#libs/configuration/limits';
import { version } from '#libs/package/manifest';
import type { ServerNode } from '../config/node.js';
import { serveConsole } from './console.js';
import { routerPath } from './controller.js';
import { refuseForeignOrigins } from './mcp-origin.js';
import { asRefusal, refuseLongHeaders, sendProblem } from './problems.js';
import { acceptSessionCookie } from './session-cookie.js';

/** A name of 128 characters, each of four bytes and percent-encoded, with room for a refusal by name. */
const LONGEST_PATH_PARAMETER = 4096;
const SLOWEST_REQUEST_MILLISECONDS = 120_000;

/** A proxy may take the public address's path off a request, or pass it on. */
function withoutPrefix(prefix: string): FastifyServerOptions['rewriteUrl'] {
  return function (this: FastifyInstance, { method = 'GET', url = '/' }) {
    const rest = url.slice(prefix.length);
    if (!url.startsWith(prefix) || !/^([/?]|$)/.test(rest) || this.findRoute({ method, url })) return url;
    return rest.startsWith('/') ? rest : `/${rest}`;
  };
}

export async function createAdapter({ logger, operatorFile }: ServerNode): Promise<FastifyAdapter> {
  const { publicUrl } = operatorFile.serve;
  const prefix = new URL(publicUrl ?? 'http://host').pathname.replace(/\/$/, '');
  const adapter = new FastifyAdapter({
    bodyLimit: LIMITS.bodyBytes,
    requestTimeout: SLOWEST_REQUEST_MILLISECONDS,
    return503OnClosing: false,
    routerOptions: { maxParamLength: LONGEST_PATH_PARAMETER },
    frameworkErrors: (error: Error, _request: unknown, reply: FastifyReply) =>
      sendProblem(reply, asRefusal(error, logger)),
    skipMiddie: true,
    rewriteUrl: prefix ? withoutPrefix(prefix) : undefined,
  });
  const fastify = adapter.getInstance<FastifyInstance>();

  refuseForeignOrigins(fastify, publicUrl);
  if (operatorFile.signIn) acceptSessionCookie(fastify, publicUrl);
  refuseLongHeaders(fastify.server);
  // A signature covers a body's bytes, and curl's default content type is no reason to refuse one.
  fastify.removeAllContentTypeParsers();
  fastify.addContentTypeParser('*', { parseAs: 'buffer' }, (_request, body, done) => done(null, body));
  fastify.addHook('onRoute', (route) => {
    if (route.url === routerPath(routes.uploadFile)) route.bodyLimit = LIMITS.fileBytes;
    if ([routes.startTrial, routes.tryProposal].map(routerPath).includes(route.url))
      route.bodyLimit = LIMITS.trialBytes;
    if (route.url === routerPath(routes.deliverWebhook)) route.bodyLimit = LIMITS.valueBytes;
  });

  // Made when it is first asked for, since that takes longer than the rest of a start.
  let made: Record<string, unknown> | undefined;
  const document = (): Record<string, unknown> =>
    (made ??= { ...openApiDocument(version), ...(publicUrl && { servers: [{ url: publicUrl }] }) });
  fastify.get('/openapi.json', document);
  await serveConsole(fastify, prefix, operatorFile.signIn && `${publicUrl ?? ''}/auth/login`);
  await fastify.register(swagger, { mode: 'static', specification: { document: {} } as StaticDocumentSpec });
  await fastify.register(swaggerUi, {
    routePrefix: '/docs',
    indexPrefix: prefix,
    staticCSP: true,
    transformSpecification: document,
    theme: { title: 'Revline API' },
  });
  return adapter;
}
