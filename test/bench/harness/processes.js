import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '#libs/api/client';
import { TOKEN } from './load.js';
import { onCleanUp, scratchFolder } from './scratch.js';
import { settings } from './settings.js';

async function startProcess(script, options, execArgv = []) {
  const child = fork(new URL(script, import.meta.url), [JSON.stringify(options)], { execArgv });
  const exited = once(child, 'exit');
  const reply = async () => {
    const [message] = await Promise.race([
      once(child, 'message'),
      exited.then(() => Promise.reject(new Error(`${script} exited`))),
    ]);
    return message;
  };
  const stop = async () => {
    if (child.connected) child.disconnect();
    await exited;
  };
  onCleanUp(stop);
  const { url } = await reply();
  /** `{ cpuMilliseconds, peakMegabytes }` since the process began. */
  const usage = () => {
    child.send('usage');
    return reply();
  };
  return { url, usage, stop, signal: (name) => child.kill(name) };
}

/** The real server in a process of its own, once it is ready. The options are those of `startServer`. */
export async function startRevline({ data = scratchFolder(), ...options } = {}) {
  const profile = settings.profile ? ['--cpu-prof', `--cpu-prof-dir=${settings.profile}`] : [];
  const server = await startProcess('revline-process.js', { data, adminToken: TOKEN, ...options }, profile);
  while (!(await fetch(`${server.url}/readyz`)).ok) await sleep(20);
  return { ...server, data, client: createClient({ url: server.url, token: TOKEN }) };
}

/** Bare Fastify, and SQLite with group commit at the same durability. It answers a GET with `document`. */
export function startFloor(document = {}) {
  return startProcess('floor-process.js', { data: scratchFolder(), document });
}
