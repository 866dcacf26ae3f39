import { parse, serialize } from 'cookie';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { GATEWAY_PATH } from '#libs/api/gateway';
import { Refusal } from '#libs/domain/kernel/refusal';
import { ASSISTANT_PATH } from './mcp-origin.js';
import { baseUrlOf } from './request.js';

export const SESSION_COOKIE = 'revline_session';

const FOREIGN =
  "A page of another origin may not act in your name. If that is this server's own address, set serve.publicUrl.";

/** For `Set-Cookie`, under the server's address `base`. Lax, since the provider's redirect comes from another site. */
export function cookieFor(base: string, name: string, value: string, seconds: number): string {
  const { pathname: path, protocol } = new URL(base);
  const secure = protocol === 'https:';
  return serialize(name, value, { path, maxAge: seconds, httpOnly: true, sameSite: 'lax', secure });
}

export function cookieIn({ headers }: Pick<FastifyRequest, 'headers'>, name: string): string | undefined {
  return headers.cookie === undefined ? undefined : parse(headers.cookie)[name];
}

/** The cookie holds a session's secret, a dot, and its workspace. */
export function sessionIn(request: Pick<FastifyRequest, 'headers'>): { token: string; workspace: string } | undefined {
  const [, token, workspace] = /^(rvs_[\w-]+)\.(.+)$/.exec(cookieIn(request, SESSION_COOKIE) ?? '') ?? [];
  return token && workspace ? { token, workspace } : undefined;
}

/** A browser names the origin of every change, so a request with none is a program's. "null" is foreign. */
function isForeign(request: FastifyRequest, publicUrl: string | undefined): boolean {
  const { origin, 'sec-fetch-site': site = 'same-origin' } = request.headers;
  return origin === undefined ? site !== 'same-origin' : origin !== URL.parse(baseUrlOf(request, publicUrl))?.origin;
}

/** Lets the cookie stand in for a token. The MCP endpoints are for programs, and do not take it. */
export function acceptSessionCookie(fastify: FastifyInstance, publicUrl: string | undefined): void {
  fastify.addHook('onRequest', (request, _reply, done) => {
    const session = sessionIn(request);
    if (!session) return done();
    if (request.method !== 'GET' && isForeign(request, publicUrl)) return done(new Refusal('forbidden', FOREIGN));
    const { url } = request.routeOptions;
    // A proxy in front may have its own Basic login.
    if (url !== ASSISTANT_PATH && url !== GATEWAY_PATH && !/^Bearer +\S/i.test(request.headers.authorization ?? ''))
      request.headers.authorization = `Bearer ${session.token}`;
    done();
  });
}
