import { readFile } from 'node:fs/promises';
import { isIPv4 } from 'node:net';
import { join } from 'node:path';
import type { Connection } from '#libs/api/client';
import { proxyVariable } from '#libs/redaction/proxy-login';
import { Failure, systemReason, UsageError } from './errors.js';
import { readLogin, type Server } from './logins.js';

export const DEFAULT_HOST = '127.0.0.1';
export const DEFAULT_PORT = 7450;
export const DEFAULT_URL = `http://${DEFAULT_HOST}:${DEFAULT_PORT}`;
export const DEFAULT_DATA = './data';

export interface ConnectionOptions {
  url?: string;
  workspace?: string;
  data?: string;
}

/** A flag wins over its variable, and an empty variable counts as unset. */
export function findServer(flags: ConnectionOptions, env: NodeJS.ProcessEnv): Server {
  const url = serverAddress(flags.url ?? (env.REVLINE_URL || DEFAULT_URL));
  return { url: url.href.replace(/\/+$/, ''), workspace: flags.workspace ?? (env.REVLINE_WORKSPACE || 'default') };
}

export async function findConnection(flags: ConnectionOptions, env: NodeJS.ProcessEnv): Promise<Required<Connection>> {
  const server = findServer(flags, env);
  const given = flags.data === undefined ? env.REVLINE_TOKEN || (await readLogin(server, env)) : undefined;
  const token = (given || (await localToken(flags.data ?? DEFAULT_DATA, new URL(server.url)))).trim();
  // Left to fetch, a token that cannot be a header would be quoted in the error.
  if (!/^[\x20-\x7e]+$/.test(token)) {
    throw new Failure(`${given ? 'REVLINE_TOKEN' : 'The admin-token file'} does not hold a token on one line.`);
  }
  return { ...server, token };
}

function serverAddress(text: string): URL {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol) && url.href === url.origin + url.pathname) return url;
  throw new UsageError(`--url and REVLINE_URL take an address such as ${DEFAULT_URL}, with no password or query.`);
}

export function isLoopback({ hostname }: URL): boolean {
  return hostname === 'localhost' || hostname === '[::1]' || (isIPv4(hostname) && hostname.startsWith('127.'));
}

async function localToken(data: string, url: URL): Promise<string> {
  if (!isLoopback(url)) {
    throw new Failure(
      `A data folder's token is only sent to this machine, and not to ${url.host}.`,
      'Set REVLINE_TOKEN to a token of that server, or run `revline login`, and leave out --data.',
    );
  }
  const file = join(data, 'admin-token');
  return readFile(file, 'utf8').catch((error: unknown) => {
    throw new Failure(
      `Found no token: cannot read ${file} (${systemReason(error)}).`,
      'Start a server in this folder with `revline serve`. For one that is running, set REVLINE_TOKEN or give its folder with --data.',
    );
  });
}

const MAY_BE_MADE = 'A change may have been made all the same. `revline log` shows it, once the server is back.';

/** A proxy's refusal of a tunnel is one cause further down. */
const reasonOf = (cause: Error): NodeJS.ErrnoException => (cause.cause ?? cause) as NodeJS.ErrnoException;

export function connectionBroke(error: unknown): boolean {
  if (!(error instanceof TypeError && error.cause instanceof Error)) return false;
  return ['ECONNRESET', 'UND_ERR_SOCKET'].includes(reasonOf(error.cause).code ?? '');
}

/** Fetch reports whatever goes wrong on the network as a TypeError, with the reason as its cause. */
export function connectionFailure(error: unknown, url: string): Failure | undefined {
  if (error instanceof DOMException && error.name === 'TimeoutError') return new Failure(error.message, MAY_BE_MADE);
  if (!(error instanceof TypeError && error.cause instanceof Error)) return undefined;
  const { code, message } = reasonOf(error.cause);
  const mayBeProxied = !isLoopback(new URL(url)) && ['HTTP_PROXY', 'HTTPS_PROXY'].some(proxyVariable);
  if (code === 'ECONNREFUSED' && !mayBeProxied) {
    return new Failure(
      `No server is running at ${url}.`,
      'Start one with `revline serve`, or name another with --url or REVLINE_URL.',
    );
  }
  if (connectionBroke(error)) {
    return new Failure(`The connection to ${url} broke before the answer came.`, MAY_BE_MADE);
  }
  const hint = `Check --url or REVLINE_URL${mayBeProxied ? ', and HTTP_PROXY, HTTPS_PROXY and NO_PROXY' : ''}.`;
  return new Failure(`Cannot reach ${url}: ${message.trim() || code}.`, hint);
}
