import { isIP } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { GATEWAY_PATH } from '#libs/api/gateway';
import { Refusal } from '#libs/domain/kernel/refusal';

export const ASSISTANT_PATH = '/v1/workspaces/:workspace/mcp';

const FOREIGN =
  "A page of another origin may not use this endpoint. If that is this server's own address, set serve.publicUrl.";

/** Only a browser sends `Origin`. MCP has a server refuse any page but its own, whatever token that holds. */
export function refuseForeignOrigins(fastify: FastifyInstance, publicUrl: string | undefined): void {
  fastify.addHook('onRoute', (route) => {
    if (route.url !== GATEWAY_PATH && route.url !== ASSISTANT_PATH) return;
    route.onRequest = (request, _reply, done) =>
      done(isForeign(request, publicUrl) ? new Refusal('forbidden', FOREIGN) : undefined);
  });
}

function isForeign({ headers: { origin, host } }: FastifyRequest, publicUrl: string | undefined): boolean {
  if (origin === undefined || (publicUrl !== undefined && origin === new URL(publicUrl).origin)) return false;
  if (!URL.canParse(origin)) return true;
  const page = new URL(origin);
  // Whoever owns a name can point it at this server (DNS rebinding), so for a name it is not enough to agree with Host.
  const isName = page.hostname !== 'localhost' && isIP(page.hostname.replace(/^\[|\]$/g, '')) === 0;
  return isName || page.host !== host;
}
