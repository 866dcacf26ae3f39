import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { CommandBus } from '@nestjs/cqrs';
import type { FastifyInstance, FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { LIMITS } from '#libs/configuration/limits';
import { PROBLEM_STATUS, Refusal } from '#libs/domain/kernel/refusal';
import { receiveSpans, type Rejections, type SentTrace } from '#libs/domain/traces/decisions';
import { type Codec, codecFor, JSON_CODEC } from '#libs/otlp/codecs';
import { countOfSpans, tracesIn } from '#libs/otlp/spans';
import type { CommandDefinition } from '../../platform/bus/endpoint.js';
import { RunCommand } from '../../platform/bus/run-command.js';
import { openSession, requireAny } from '../../platform/bus/session.js';
import { LOGGER } from '../../platform/config/node.js';
import { asRefusal } from '../../platform/http/problems.js';
import { bearerToken, type Request, workspaceOf } from '../../platform/http/request.js';
import { Workspaces } from '../../platform/workspaces/workspaces.js';
import { asSent, isInherited, runOfTrace } from './attributes.js';
import { personOf } from './personal.js';

const PATH = '/v1/workspaces/:workspace/otlp/v1/traces';
const MOST_REASONS = 5;

/** The codes of `google.rpc.Status`, by HTTP's. Any other is an invalid argument. */
const RPC_CODES: Record<number, number> = { 401: 16, 403: 7, 404: 5, 413: 8, 500: 13, 503: 14 };

const receive: CommandDefinition<{ traces: SentTrace[] }, [string, number][], undefined, Rejections> = {
  permission: ['claim', 'operate'],
  decide: (context, { traces }) => receiveSpans(context, traces),
  answer: (_context, _input, rejections) => [...rejections],
};

function tooLarge(): Refusal {
  return new Refusal(
    'too-large',
    `A request holds at most ${LIMITS.traceSpans} spans and ${LIMITS.otlpBodyBytes / 2 ** 20} MiB, after decompression. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE.`,
  );
}

async function bodyOf({ body = Buffer.alloc(0) }: Request, isCompressed: boolean): Promise<Buffer> {
  try {
    return isCompressed ? await promisify(gunzip)(body, { maxOutputLength: LIMITS.otlpBodyBytes }) : body;
  } catch (error) {
    throw error instanceof RangeError ? tooLarge() : new Refusal('unparseable', 'The body is not valid gzip.');
  }
}

function read(codec: Codec, body: Buffer): ReturnType<typeof tracesIn> {
  try {
    const request = codec.decode(body);
    if (countOfSpans(request) <= LIMITS.traceSpans) return tracesIn(request, isInherited);
  } catch {
    // The parser's own message may quote the body, and exporters log what they are answered.
    throw new Refusal('unparseable', `The body is no ExportTraceServiceRequest in ${codec.mediaType}.`);
  }
  throw tooLarge();
}

function partialSuccess(rejections: [reason: string, count: number][]): object {
  if (rejections.length === 0) return {};
  const reasons = rejections.slice(0, MOST_REASONS).map(([reason, count]) => `${count} not stored: ${reason}.`);
  const rejectedSpans = String(rejections.reduce((sum, [, count]) => sum + count, 0));
  return { partialSuccess: { rejectedSpans, errorMessage: reasons.join(' ') } };
}

/** OTLP over HTTP. It stands outside the route table, since the protocol has its own encodings and errors. */
@Injectable()
export class OtlpEndpoint implements OnModuleInit {
  constructor(
    @Inject(HttpAdapterHost) private readonly http: HttpAdapterHost,
    @Inject(Workspaces) private readonly workspaces: Workspaces,
    @Inject(CommandBus) private readonly commands: CommandBus,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    this.http.httpAdapter.getInstance<FastifyInstance>().route({
      method: 'POST',
      url: PATH,
      bodyLimit: LIMITS.otlpBodyBytes,
      handler: (request, reply) => this.respond(request as Request, reply),
      // It also answers for what is refused before the handler, such as a wrong token.
      errorHandler: (error, _request, reply) => {
        const refusal = asRefusal(error, this.logger);
        const { code, message } = refusal.code === 'too-large' ? tooLarge() : refusal;
        this.fail(reply, PROBLEM_STATUS[code], message);
      },
    });
  }

  private async respond(request: Request, reply: FastifyReply): Promise<void> {
    const session = await openSession(this.workspaces, workspaceOf(request), bearerToken(request));
    requireAny(session.caller, receive.permission);
    const codec = codecFor(request.headers['content-type']);
    const encoding = request.headers['content-encoding']?.toLowerCase() ?? 'identity';
    if (!codec || !['identity', 'gzip'].includes(encoding))
      return this.fail(reply, 415, 'Send application/x-protobuf or application/json, as it is or in gzip.');

    session.workspace.usage.hold();
    try {
      const body = await bodyOf(request, encoding === 'gzip');
      const { traces, withoutIds } = read(codec, body);
      const sent = Array.from(traces, ([traceId, spans]) => ({
        run: runOfTrace(traceId),
        traceId,
        spans: spans.map(asSent),
        person: personOf(session.workspace.keys, traceId, spans, session.workspace.clock.now()),
      }));
      const call = { session, input: () => ({ traces: sent }), bytes: body.length };
      const rejections = (await this.commands.execute(new RunCommand(receive, call))).answer as [string, number][];
      if (withoutIds > 0) rejections.push(['a trace id is 32 hex digits, and a span id 16', withoutIds]);
      this.send(reply.header('revline-position', session.position), 'Response', partialSuccess(rejections));
    } finally {
      session.workspace.usage.release();
    }
  }

  private fail(reply: FastifyReply, status: number, message: string): void {
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    if (status === 503) reply.header('retry-after', '1');
    this.send(reply.code(status), 'Status', { code: RPC_CODES[status] ?? 3, message });
  }

  private send(reply: FastifyReply, name: 'Response' | 'Status', message: object): void {
    const codec = codecFor(reply.request.headers['content-type']) ?? JSON_CODEC;
    if (this.workspaces.stopping.aborted) reply.header('connection', 'close');
    // As bytes, since Fastify adds a charset to text, and Go's exporter compares the whole header.
    reply.type(codec.mediaType).send(Buffer.from(codec.encode(name, message)));
  }
}
