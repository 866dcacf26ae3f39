import type { FastifyReply } from 'fastify';
import { Refusal } from '#libs/domain/kernel/refusal';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'PATCH', 'DELETE'];

/** For a request that matched no route, at an address that has one under another method. It sets `Allow`. */
export function refuseWrongMethod(reply: FastifyReply): Refusal | undefined {
  const { is404, method, url } = reply.request;
  const allowed = is404 ? METHODS.filter((other) => reply.server.findRoute({ method: other, url })) : [];
  if (allowed.length === 0 || allowed.includes(method)) return undefined;
  reply.header('allow', allowed.join(', '));
  return new Refusal('method-not-allowed', `This address takes ${allowed.join(', ')}, and not ${method}.`);
}
