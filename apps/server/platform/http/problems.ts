import { maxHeaderSize, type Server, STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { LIMITS } from '#libs/configuration/limits';
import { PROBLEM_STATUS, Refusal } from '#libs/domain/kernel/refusal';

const MiB = 2 ** 20;

function problemText({ code, message }: Refusal, details: object = {}): string {
  const status = PROBLEM_STATUS[code];
  return JSON.stringify({
    type: 'about:blank',
    title: STATUS_CODES[status],
    status,
    code,
    detail: message,
    ...details,
  });
}

export function sendProblem(reply: FastifyReply, refusal: Refusal, details?: object): void {
  const status = PROBLEM_STATUS[refusal.code];
  if (status === 401) reply.header('www-authenticate', 'Bearer');
  if (status === 503) reply.header('retry-after', '1');
  reply.code(status).type('application/problem+json').send(problemText(refusal, details));
}

export function noSuchRoute(): Refusal {
  return new Refusal('not-found', 'There is no such route. /docs lists them all.');
}

/** Anything but a refusal or a malformed request is a fault in Revline: it is logged, and the caller learns nothing of it. */
export function asRefusal(error: unknown, logger: Logger): Refusal {
  if (error instanceof Refusal) return error;
  const status =
    error instanceof HttpException ? error.getStatus() : ((error as { statusCode?: number }).statusCode ?? 500);
  if (status === 404) return noSuchRoute();
  if (status === 413) {
    return new Refusal(
      'too-large',
      `The body is past the limit of ${LIMITS.bodyBytes / MiB} MiB, ${LIMITS.fileBytes / MiB} MiB for a file, ${LIMITS.trialBytes / MiB} MiB for a trial's examples, or ${LIMITS.valueBytes / 1024} KiB for a webhook's delivery.`,
    );
  }
  if (status < 500) return new Refusal('unparseable', `The request is malformed: ${(error as Error).message}.`);
  logger.error({ err: error }, 'a request failed');
  return new Refusal('internal', "Revline failed to answer. The server's own log has the cause.");
}

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];

/** For a request that matched no route, at an address that has one under another method. It sets `Allow`. */
function refuseWrongMethod(reply: FastifyReply): Refusal | undefined {
  const { is404, method, url } = reply.request;
  const allowed = is404 ? METHODS.filter((other) => reply.server.findRoute({ method: other, url })) : [];
  if (allowed.length === 0 || allowed.includes(method)) return undefined;
  reply.header('allow', allowed.join(', '));
  return new Refusal('method-not-allowed', `This address takes ${allowed.join(', ')}, and not ${method}.`);
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    sendProblem(reply, refuseWrongMethod(reply) ?? asRefusal(error, this.logger));
  }
}

/** Node refuses these before there is a request, and Fastify's own answer is no problem document. */
export function refuseLongHeaders(server: Server): void {
  const body = problemText(
    new Refusal('headers-too-large', `The address and the headers are past the limit of ${maxHeaderSize / 1024} KiB.`),
  );
  const head = `HTTP/1.1 431 ${STATUS_CODES[431]}\r\ncontent-type: application/problem+json\r\ncontent-length: ${body.length}`;
  server.prependListener('clientError', (error: NodeJS.ErrnoException, socket) => {
    if (error.code !== 'HPE_HEADER_OVERFLOW' || !socket.writable) return;
    socket.write(`${head}\r\nconnection: close\r\n\r\n${body}`);
    socket.destroy();
  });
}
