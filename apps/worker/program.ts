import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Connection } from '#libs/api/client';
import { LIMITS } from '#libs/configuration/limits';
import { type Executor, failure, OUTPUT_TOO_LARGE } from './held-run.js';

const KILL_AFTER_MILLISECONDS = 5000;

/** The worker's own environment, less its token, all else of Revline's, and the variables that hold `secrets`. */
export function programEnvironment(
  env: NodeJS.ProcessEnv,
  { url, workspace, token }: Required<Connection>,
  secrets: string[],
): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value]) => !name.startsWith('REVLINE_') && !secrets.includes(name) && !value?.includes(token),
  );
  return { ...Object.fromEntries(kept), REVLINE_URL: url, REVLINE_WORKSPACE: workspace };
}

/** Runs a shell line of the user's. Nothing of a run is ever part of that line: the claim goes to standard input. */
export function program(line: string, env: NodeJS.ProcessEnv): Executor {
  return async ({ claim, signal }) => {
    // In a process group of its own, so that all of it can be ended, and Ctrl-C on the worker lets it finish.
    const child = spawn(line, { shell: true, env, detached: true, stdio: ['pipe', 'pipe', 'inherit'] });
    let killer: NodeJS.Timeout | undefined;
    const end = (): void => {
      signalGroup(child, 'SIGTERM');
      killer ??= setTimeout(() => {
        signalGroup(child, 'SIGKILL');
        child.stdout.destroy();
      }, KILL_AFTER_MILLISECONDS);
    };
    signal.addEventListener('abort', end);
    // What it left running would hold its output open, and the run with it.
    child.once('exit', end);

    const chunks: Buffer[] = [];
    let bytes = 0;
    child.stdout.on('data', (chunk: Buffer) =>
      (bytes += chunk.length) > LIMITS.valueBytes ? end() : chunks.push(chunk),
    );
    // A program need not read its claim.
    child.stdin.on('error', () => undefined).end(`${JSON.stringify(claim)}\n`);
    try {
      const [code, killedBy] = (await once(child, 'close')) as [number | null, string | null];
      const output = Buffer.concat(chunks).toString();
      if (bytes > LIMITS.valueBytes) return OUTPUT_TOO_LARGE;
      if (code === 0) return { outcome: 'completed', output };
      return failure(output || `The program printed nothing, and ended with ${killedBy ?? `exit code ${code}`}.`);
    } finally {
      clearTimeout(killer);
      signal.removeEventListener('abort', end);
    }
  };
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // All of it has ended already.
  }
}
