import { STATUS_CODES } from 'node:http';
import { type ArgumentsHost, Catch, type ExceptionFilter, HttpException } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import type { Logger } from 'pino';
import { LIMITS } from '#libs/configuration/limits';
import { PROBLEM_STATUS, Refusal } from '#libs/domain/kernel/refusal';
import { refuseWrongMethod } from './wrong-method.js';

const MiB = 2 ** 20;

export function problemText({ code, message }: Refusal, details: object = {}): string {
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
      `The body is past the limit of ${LIMITS.bodyBytes / MiB} MiB, ${LIMITS.fileBytes / MiB} MiB for a file, or ${LIMITS.valueBytes / 1024} KiB for a webhook's delivery.`,
    );
  }
  if (status < 500) return new Refusal('unparseable', `The request is malformed: ${(error as Error).message}.`);
  logger.error({ err: error }, 'a request failed');
  return new Refusal('internal', "Revline failed to answer. The server's own log has the cause.");
}

@Catch()
export class ProblemFilter implements ExceptionFilter {
  constructor(private readonly logger: Logger) {}

  catch(error: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    sendProblem(reply, refuseWrongMethod(reply) ?? asRefusal(error, this.logger));
  }
}
