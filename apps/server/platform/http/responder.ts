import { Inject, Injectable } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import type { Route } from '#libs/api/route';
import { SERVER_SENT } from '#libs/api/server-sent';
import { isCallersFault } from '#libs/domain/kernel/refusal';
import { Undecided } from '#libs/writer/refusals';
import type { Call, Endpoint } from '../bus/endpoint.js';
import { Endpoints } from '../bus/endpoints.js';
import type { OpenFeed } from '../bus/feed.js';
import { openSession, optimisticSession, type Session } from '../bus/session.js';
import { Tagged } from '../bus/tagged.js';
import { LOGGER, OPERATOR_FILE } from '../config/node.js';
import { OperatorFile } from '../config/operator-file.js';
import { Workspaces } from '../workspaces/workspaces.js';
import { entityTagOf } from './entity-tags.js';
import { asRefusal, sendProblem } from './problems.js';
import { baseUrlOf, bearerToken, idempotencyKey, readInput, type Request, workspaceOf } from './request.js';
import { sendFeed } from './server-sent.js';
import { StalledReaders } from './stalled-readers.js';

const JSON_TYPE = 'application/json; charset=utf-8';

/** Carries an HTTP request to its bus, and the answer back. */
@Injectable()
export class Responder {
  private readonly stalled = new StalledReaders();

  constructor(
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(Endpoints) private readonly endpoints: Endpoints,
    @Inject(LOGGER) private readonly logger: Logger,
    @Inject(OPERATOR_FILE) private readonly operatorFile: OperatorFile,
  ) {}

  async respond(route: Route, request: Request, reply: FastifyReply, mayBeOptimistic = true): Promise<void> {
    const endpoint = this.endpoints.of(route);
    const { logger, operatorFile } = this;
    let session: Session | undefined;
    try {
      const workspace = workspaceOf(request);
      if (mayBeOptimistic && goesStraightToWriter(endpoint))
        session = optimisticSession(this.workspaces, workspace, bearerToken(request));
      const received = 'receive' in endpoint && endpoint.receive ? await endpoint.receive(request) : undefined;
      if (received && !received.session) return void reply.code(200).send(received.acknowledgement);
      session ??= received?.session ?? (await openSession(this.workspaces, workspace, bearerToken(request)));
      session.workspace.usage.hold();
      const call: Call = {
        session,
        route,
        input: received?.input ?? (() => readInput(route, request)),
        bytes: request.body?.length,
        idempotencyKey: route.signed ? undefined : idempotencyKey(request),
        origin: () => baseUrlOf(request, operatorFile.serve.publicUrl),
        hangUp: () => hangUpOf(reply),
      };
      const { answer, changed } = await this.endpoints.execute(endpoint, call);
      this.withHeaders(reply, session);
      if (route.media === SERVER_SENT)
        await sendFeed(reply, answer as OpenFeed, this.workspaces.stopping, logger, this.stalled);
      else if (received?.acknowledgement !== undefined) reply.code(200).send(received.acknowledgement);
      else sendAnswer(reply.code(((changed || route.status === 202) && route.status) || 200), route, answer);
      this.stalled.watch(reply.raw);
    } catch (error) {
      if (session?.isOptimistic && mayComeOfOptimism(error)) return await this.respond(route, request, reply, false);
      const refusal = session?.workspace.views.explain(error) ?? asRefusal(error, logger);
      const details = session ? await session.workspace.content.open<object>(refusal.details) : {};
      sendProblem(this.withHeaders(reply, session), refusal, details);
    } finally {
      session?.workspace.usage.release();
    }
    // The route's pattern and not the address, whose query may hold a text that is being searched for.
    if (logger.isLevelEnabled('debug')) {
      const who = { workspace: session?.workspace.name, actor: session?.caller.name };
      logger.debug({ ...who, method: route.method, route: route.path, status: reply.statusCode }, 'answered');
    }
  }

  private withHeaders(reply: FastifyReply, session: Session | undefined): FastifyReply {
    if (session) reply.header('revline-position', Math.max(session.position, 0));
    if (this.workspaces.stopping.aborted) reply.header('connection', 'close');
    return reply.header('cache-control', 'no-store');
  }
}

/** Nothing is done in the caller's name before its turn. */
function goesStraightToWriter(endpoint: Endpoint): boolean {
  return 'command' in endpoint && !endpoint.command.prepare && !endpoint.receive;
}

function mayComeOfOptimism(error: unknown): boolean {
  return error instanceof Undecided || isCallersFault(error);
}

function sendAnswer(reply: FastifyReply, route: Route, answer: unknown): void {
  if (answer instanceof Tagged) {
    reply.header('etag', `"${answer.tag}"`);
    return void (answer.json === null ? reply.code(304).send() : reply.type(JSON_TYPE).send(answer.json));
  }
  if (answer === null) return void reply.code(204).send();
  const tag = entityTagOf(route, answer);
  if (tag) reply.header('etag', tag);
  if (route.media === undefined) return void reply.type(JSON_TYPE).send(JSON.stringify(answer));
  const type = typeof answer === 'string' ? `${route.media}; charset=utf-8` : route.media;
  reply.type(type).header('x-content-type-options', 'nosniff').send(answer);
}

function hangUpOf({ raw }: FastifyReply): AbortSignal {
  const controller = new AbortController();
  if (raw.destroyed) controller.abort();
  else raw.once('close', () => raw.writableEnded || controller.abort());
  return controller.signal;
}
