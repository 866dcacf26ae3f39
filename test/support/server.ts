import { rmSync } from 'node:fs';
import { afterEach, beforeEach } from '@jest/globals';
import { allItems, type Client, createClient, ProblemError } from '#libs/api/client';
import type { Role } from '#libs/domain/access/roles';
import { type RunningServer, type ServerOptions, startServer } from '../../apps/server/server.js';
import { everyByteUnder } from './files.js';
import { ManualClock } from './manual-clock.js';
import { createDatabase, dropDatabase, sql } from './postgres-cluster.js';
import { scratchFolder } from './scratch.js';
import { finishWorkInFlight } from './work-in-flight.js';

export const ADMIN_TOKEN = 'admin-token-for-tests';
export const SHARED_KEY = 'the-key-that-all-nodes-in-a-test-share';

/** Set by `npm run test:postgres`. A test that reads SQLite's own files opts out with `ON_SQLITE`. */
const POSTGRES = process.env.REVLINE_TEST_POSTGRES;
export const ON_SQLITE = { store: undefined };

/** The real server and store, in this process, on a scratch folder and a manual clock. */
export class TestServer {
  data!: string;
  clock!: ManualClock;
  readonly admin = this.clientFor(ADMIN_TOKEN);
  private running?: RunningServer;
  private port = 0;
  private database?: string;

  constructor(private readonly options: Partial<ServerOptions> = {}) {}

  get url() {
    return `http://127.0.0.1:${this.port}`;
  }

  /** Starts on a new folder. */
  async create() {
    this.data = scratchFolder();
    this.clock = new ManualClock();
    if (POSTGRES && !('store' in this.options)) this.database = await createDatabase(POSTGRES);
    await this.start();
  }

  async start(options: Partial<ServerOptions> = {}) {
    const defaults = {
      data: this.data,
      port: 0,
      host: '127.0.0.1',
      adminToken: ADMIN_TOKEN,
      logLevel: 'error',
      clock: this.clock,
      ...(this.database && { store: this.database, key: SHARED_KEY }),
    };
    this.running = await startServer({ ...defaults, ...this.options, ...options });
    this.port = Number(new URL(this.running.url).port);
  }

  async stop() {
    await this.running?.close();
  }

  async restart(options: Partial<ServerOptions> = {}) {
    await this.stop();
    await this.start(options);
  }

  async destroy() {
    await this.stop();
    // A test file stays loaded in its worker, and would keep the whole server there.
    this.running = undefined;
    rmSync(this.data, { recursive: true, force: true });
    if (this.database) await dropDatabase(this.database);
  }

  /** It follows the server to its new port after a restart. */
  clientFor(token: string, workspace = 'default'): Client {
    const url = () => this.url;
    return createClient({
      get url() {
        return url();
      },
      token,
      workspace,
    });
  }

  async member(name: string, role: Role, agents?: string[]) {
    return this.clientFor((await this.admin.addMember({ name, role, agents })).token);
  }

  /** For what the typed client would not send. The path stands under the workspace `default`. */
  async http(method: string, path: string, body?: unknown, headers: Record<string, string> = {}) {
    const raw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(`${this.url}/v1/workspaces/default${path}`, {
      method,
      headers: { authorization: `Bearer ${ADMIN_TOKEN}`, ...headers },
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
  }

  /** The data folder's files, and on PostgreSQL the rows too. */
  async everyByte() {
    const query = 'SELECT entry FROM revline_entries UNION ALL SELECT piece FROM revline_content';
    return everyByteUnder(this.data) + JSON.stringify(this.database ? await sql(this.database, query) : '');
  }

  async head() {
    return Number((await this.http('GET', '/me')).headers.get('revline-position'));
  }

  /** Time passes, and the scheduler does what is then due: nothing is written, or waits to be, over two round trips. */
  async pass(milliseconds: number) {
    await this.settled();
    await this.clock.advance(milliseconds);
    await this.settled();
  }

  private async settled() {
    for (let last = -1, still = 0; still < 2;) {
      const head = await this.head();
      const wasBusy = await finishWorkInFlight(this.data);
      [last, still] = [head, head === last && !wasBusy ? still + 1 : 0];
    }
  }

  async events(filter: Parameters<Client['listEvents']>[0] = {}) {
    return collect(allItems((cursor) => this.admin.listEvents({ limit: 1000, ...filter, cursor })));
  }

  /** The types of the events that some work appends. */
  async appended(work: () => Promise<unknown>) {
    const after = await this.head();
    await work();
    return (await this.events({ after })).map(({ entry }) => entry.type);
  }
}

/** A new server for each test of a file. */
export function useServer(options: Partial<ServerOptions> = {}) {
  const server = new TestServer(options);
  beforeEach(() => server.create());
  afterEach(() => server.destroy());
  return server;
}

/** The problem document of a call that must be refused. */
export async function refusal(call: Promise<unknown>) {
  const outcome = await call.then(
    (answer) => new Error(`Expected a refusal, but got ${JSON.stringify(answer)}`),
    (error) => error,
  );
  if (outcome instanceof ProblemError) return outcome.problem;
  throw outcome;
}

export async function collect<Item>(items: AsyncIterable<Item>) {
  const all: Item[] = [];
  for await (const item of items) all.push(item);
  return all;
}
