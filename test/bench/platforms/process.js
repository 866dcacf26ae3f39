import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { freePort } from '../../support/postgres-cluster.js';
import { onCleanUp } from '../harness/scratch.js';

/** The Python of a package's virtual environment in the folder `BENCH_PEERS`, if it is there. */
export function pythonOf(name) {
  const python = process.env.BENCH_PEERS && join(process.env.BENCH_PEERS, name, 'bin/python');
  return python && existsSync(python) ? python : undefined;
}

/** It inherits no variable, so that none points it at another address. */
export async function servePython(python, folder, { argumentsFor, env, healthPath }) {
  const port = await freePort();
  const [url, log] = [`http://127.0.0.1:${port}`, join(folder, 'log')];
  const output = openSync(log, 'w');
  const child = spawn(python, argumentsFor(String(port)), {
    cwd: folder,
    env: { HOME: folder, ...env },
    stdio: ['ignore', output, output],
  });
  const exited = once(child, 'exit');
  const stop = async () => {
    child.kill();
    await exited;
  };
  onCleanUp(stop);
  while (!(await fetch(url + healthPath).catch(() => undefined))?.ok) {
    if ((child.exitCode ?? child.signalCode) !== null) throw new Error(readFileSync(log, 'utf8'));
    await sleep(200);
  }
  return { url, stop };
}

/** The bytes of a request, whose body is JSON or protobuf. */
export function http(method, path, body, headers = {}) {
  const isBytes = body instanceof Uint8Array;
  const content = isBytes ? body : Buffer.from(JSON.stringify(body) ?? '');
  const type = isBytes ? 'application/x-protobuf' : 'application/json';
  const all = { host: 'localhost', 'content-type': type, 'content-length': content.length, ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return Buffer.concat([Buffer.from(`${method} ${path} HTTP/1.1\r\n${lines.join('')}\r\n`), content]);
}

export async function post(url, body) {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(url, { method: 'POST', headers, body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
