import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const TEMPLATE = fileURLToPath(new URL('chatml-tools.jinja', import.meta.url));
export const CONTEXT_TOKENS = 4096;

async function freePort() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

/** The server at MODEL_URL, or else llama.cpp's, started on MODEL_FILE. */
export async function realServer(): Promise<{ baseUrl: string; stop(): Promise<unknown> }> {
  const { MODEL_URL, MODEL_FILE, LLAMA_SERVER = 'llama-server' } = process.env;
  if (MODEL_URL) return { baseUrl: MODEL_URL, stop: async () => {} };
  if (!MODEL_FILE)
    throw new Error('Set MODEL_FILE to a GGUF file, or MODEL_URL to a running server. See docs/models.md.');

  const port = await freePort();
  const args = [
    ...['--model', MODEL_FILE, '--host', '127.0.0.1', '--port', String(port), '--offline'],
    ...['--ctx-size', String(CONTEXT_TOKENS), '--parallel', '1', '--temp', '0', '--jinja'],
    ...(process.env.LLAMA_ARG_CHAT_TEMPLATE_FILE ? [] : ['--chat-template-file', TEMPLATE]),
  ];
  const child = spawn(LLAMA_SERVER, args, { stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (chunk) => (log = `${log}${chunk}`.slice(-2000)));
  await once(child, 'spawn');
  const closed = once(child, 'close');
  while (!(await fetch(`http://127.0.0.1:${port}/health`).catch(() => undefined))?.ok) {
    if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${LLAMA_SERVER} ended:\n${log}`);
    await sleep(200);
  }
  return { baseUrl: `http://127.0.0.1:${port}/v1`, stop: () => (child.kill(), closed) };
}
