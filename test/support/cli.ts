import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buffer, text } from 'node:stream/consumers';
import { afterAll, beforeAll } from '@jest/globals';
import { type Client, createClient } from '#libs/api/client';

export const CLI = join(process.cwd(), 'dist/apps/cli/main.js');

export interface CliOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  stdin?: string;
}

/** Extra certificates cost every process a sixth of its start, and no test leaves loopback. */
const PERSONAL = /^(REVLINE_|NO_COLOR|VISUAL|EDITOR|NODE_EXTRA_CA_CERTS)/;

/** Whatever the person who runs the tests has set for Revline or for colours stays out. */
export function environment(env: NodeJS.ProcessEnv = {}) {
  const inherited = Object.entries(process.env).filter(([name]) => !PERSONAL.test(name));
  return { ...Object.fromEntries(inherited), ...env };
}

export function spawnCli(args: string[], { cwd, env }: CliOptions = {}) {
  return spawn(process.execPath, [CLI, ...args], { cwd, env: environment(env) });
}

/** Runs the built command to its end. */
export async function runCli(args: string[], options: CliOptions = {}) {
  const child = spawnCli(args, options);
  child.stdin.on('error', () => undefined).end(options.stdin);
  const [[code], stdout, stderr] = await Promise.all([once(child, 'close'), buffer(child.stdout), text(child.stderr)]);
  // `text` would drop a byte order mark.
  return { code: code as number | null, stdout: stdout.toString(), stderr };
}

/** `revline serve` as a process of its own, on a free port, in a scratch folder that also holds the test's files. */
export class Served {
  readonly folder = mkdtempSync(join(tmpdir(), 'revline-test-'));
  readonly data = join(this.folder, 'data');
  url = '';
  token = '';
  client!: Client;
  /** What the latest start has printed so far. */
  stdout = '';
  stderr = '';
  #child?: ReturnType<typeof spawnCli>;

  get pid() {
    return this.#child?.pid;
  }

  /** Also starts it again, on the same data and another port. */
  async start(args: string[] = [], env: NodeJS.ProcessEnv = {}) {
    const child = (this.#child = spawnCli(['serve', ...(args.includes('--port') ? [] : ['--port', '0']), ...args], {
      cwd: this.folder,
      env,
    }));
    this.stdout = this.stderr = '';
    child.stderr.setEncoding('utf8').on('data', (chunk) => (this.stderr += chunk));
    this.url = await new Promise((resolve, reject) => {
      child.once('close', (code) => reject(new Error(`revline serve exited with ${code}: ${this.stderr}`)));
      child.stdout.setEncoding('utf8').on('data', (chunk) => {
        const url = /listening on (\S+)\n/.exec((this.stdout += chunk))?.[1];
        if (url) resolve(url);
      });
    });
    this.token = env.REVLINE_ADMIN_TOKEN ?? readFileSync(join(this.data, 'admin-token'), 'utf8').trim();
    this.client = createClient({ url: this.url, token: this.token });
    return this;
  }

  /** Gives the exit code. SIGKILL is `kill -9`. */
  async stop(signal: NodeJS.Signals = 'SIGTERM') {
    const child = this.#child;
    if (child && child.exitCode === null && child.signalCode === null) {
      child.kill(signal);
      await once(child, 'close');
    }
    return child?.exitCode;
  }

  async remove() {
    await this.stop('SIGKILL');
    rmSync(this.folder, { recursive: true, force: true });
  }

  /** Writes a file in the scratch folder, where commands run, and gives its path from there. */
  write(path: string, content: string | Uint8Array) {
    mkdirSync(dirname(join(this.folder, path)), { recursive: true });
    writeFileSync(join(this.folder, path), content);
    return path;
  }

  /** What points a command at this server, as its admin unless `env` has a REVLINE_TOKEN. */
  options({ env, ...rest }: CliOptions = {}): CliOptions {
    return { cwd: this.folder, env: { REVLINE_URL: this.url, REVLINE_TOKEN: this.token, ...env }, ...rest };
  }

  /** A command given as a string is split at its spaces. */
  run(command: string | string[], options?: CliOptions) {
    return runCli(wordsOf(command), this.options(options));
  }

  /** The standard output of a command that must succeed. */
  async ok(command: string | string[], options?: CliOptions) {
    const { code, stdout, stderr } = await this.run(command, options);
    if (code !== 0) throw new Error(`revline ${wordsOf(command).join(' ')} exited with ${code}: ${stderr}`);
    return stdout;
  }

  async json(command: string | string[], options?: CliOptions) {
    return JSON.parse(await this.ok([...wordsOf(command), '--json'], options));
  }
}

function wordsOf(command: string | string[]) {
  return typeof command === 'string' ? command.split(' ') : command;
}

/** One server for the tests of a file or of a `describe`. */
export function servedForTests() {
  const served = new Served();
  beforeAll(() => served.start());
  afterAll(() => served.remove());
  return served;
}
