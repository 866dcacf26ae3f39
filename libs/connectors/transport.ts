import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { LIMITS } from '#libs/configuration/limits';
import type { Access } from './access.js';
import type { ConnectorSettings } from './settings.js';

export interface Route {
  settings: ConnectorSettings;
  /** Where a command runs. */
  folder: string;
  access: Access;
  /** Hears each line that a command writes to its standard error. */
  onDiagnostic: (line: string) => void;
}

/** The SDK's words for a line past `maxBufferSize`. Ours for HTTP are the same, so that one test finds both. */
export const TOO_LARGE = 'exceeded maximum size';

export function transportFor({ settings, folder, access, onDiagnostic }: Route): Transport {
  if ('url' in settings) {
    const requestInit = { headers: access.values };
    return new StreamableHTTPClientTransport(new URL(settings.url), { requestInit, fetch: boundedFetch });
  }
  // To `env` the SDK adds only HOME, LOGNAME, PATH, SHELL, TERM and USER.
  const transport = new StdioClientTransport({
    command: settings.command,
    args: settings.args,
    env: access.values,
    cwd: folder,
    stderr: 'pipe',
    maxBufferSize: LIMITS.toolReplyBytes,
  });
  createInterface({ input: transport.stderr as Readable }).on('line', (line) => onDiagnostic(access.redact(line)));
  return transport;
}

async function boundedFetch(url: string | URL, init?: RequestInit): Promise<Response> {
  // The stream of a server's own notices is declined: a break in it could not be told from a break in a call.
  if (init?.method === 'GET' && !new Headers(init.headers).has('last-event-id'))
    return new Response(null, { status: 405 });
  // The SDK gives every request one signal, on which fetch's listeners would pile up until they are collected.
  const response = await fetch(url, { ...init, signal: init?.signal && AbortSignal.any([init.signal]) });
  if (!response.body) return response;
  let bytes = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > LIMITS.toolReplyBytes) throw new Error(`The reply ${TOO_LARGE}`);
      controller.enqueue(chunk);
    },
  });
  return new Response(response.body.pipeThrough(counter), response);
}
