import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterEach, beforeEach } from '@jest/globals';
import { Revline, type RevlineError, type RevlineOptions } from '../../sdks/typescript/src/index.js';
import { environment } from '../support/cli.js';
import { FaultyProxy } from '../support/proxy.js';
import { scratchFolder } from '../support/scratch.js';
import { type TestServer, useServer } from '../support/server.js';

export const agent = 'refunds';

/** An application on the TypeScript SDK, with a worker's token and a folder of its own. */
export class Application {
  folder!: string;
  token!: string;
  errors!: RevlineError[];
  /** The address that the application knows. It stays when the server starts again on another port. */
  proxy!: FaultyProxy;
  #undo: (() => unknown)[] = [];

  constructor(readonly server: TestServer) {}

  get stateDir() {
    return join(this.folder, 'state');
  }

  async create(config: object) {
    this.folder = scratchFolder();
    this.errors = [];
    this.proxy = await new FaultyProxy().start(this.server.url);
    mkdirSync(join(this.folder, 'node_modules'));
    symlinkSync(resolve('sdks/typescript'), join(this.folder, 'node_modules/revline-sdk'));
    await this.server.admin.createAgent({ name: agent, config });
    ({ token: this.token } = await this.server.admin.addMember({ name: 'app', role: 'worker', agents: [agent] }));
  }

  async destroy() {
    for (const undo of this.#undo.splice(0)) await undo();
    await this.proxy.close();
    rmSync(this.folder, { recursive: true, force: true });
  }

  client(options: RevlineOptions = {}) {
    const { proxy, token, stateDir, errors } = this;
    const onError = (error: RevlineError) => errors.push(error);
    const client = new Revline({ url: proxy.url, token, workspace: 'default', stateDir, onError, ...options });
    this.#undo.push(() => client.close(0));
    return client;
  }

  /** A process that imports the built package. */
  spawn(args: string[], variables: NodeJS.ProcessEnv = {}) {
    const own = { REVLINE_URL: this.proxy.url, REVLINE_TOKEN: this.token, REVLINE_STATE_DIR: this.stateDir };
    const child = spawn(process.execPath, args, { cwd: this.folder, env: environment({ ...own, ...variables }) });
    const printed = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'] as const)
      child[name].setEncoding('utf8').on('data', (chunk) => (printed[name] += chunk));
    const ended = once(child, 'close').then(([code, signal]) => ({ code, signal, ...printed }));
    this.#undo.push(() => child.kill('SIGKILL') && ended);
    return { child, printed, ended };
  }

  /** Stops the server for the time of some work. */
  async inOutage<Result>(work: () => Promise<Result>, options = {}) {
    this.proxy.refusing = true;
    this.proxy.cut();
    await this.server.stop();
    try {
      return await work();
    } finally {
      await this.server.start(options);
      Object.assign(this.proxy, { port: Number(new URL(this.server.url).port), refusing: false });
    }
  }

  activate(config: object) {
    return this.server.admin.forkRevision({ agent, config, activate: true });
  }

  files(pattern: RegExp) {
    const paths = readdirSync(this.stateDir, { recursive: true }) as string[];
    return paths.filter((path) => pattern.test(path)).map((path) => join(this.stateDir, path));
  }

  spooled() {
    return this.files(/spool\/.+/).flatMap((path) => readFileSync(path, 'utf8').split('\n').slice(0, -1));
  }

  async runs() {
    return (await this.server.admin.listRuns({ limit: 1000 })).items;
  }
}

/** The SDK tells the time by the real clock, so by default the server does too. */
export function useApplication(config: object = { instructions: 'Help.' }, options: object = { clock: undefined }) {
  const server = useServer(options);
  const application = new Application(server);
  beforeEach(() => application.create(config));
  afterEach(() => application.destroy());
  return application;
}
