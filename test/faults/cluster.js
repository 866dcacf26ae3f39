import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { createClient } from '#libs/api/client';
import { freePort, PostgresCluster, sql } from '../support/postgres-cluster.js';
import { FaultyProxy } from '../support/proxy.js';
import { until } from '../support/until.js';

const CLI = fileURLToPath(new URL('../../dist/apps/cli/main.js', import.meta.url));
const TOKEN = 'admin-token-for-the-faults';
const KEY = 'the-key-that-the-nodes-under-faults-share';

/** Lets one row decide what the database's clock says, and whether its disk has room for entries. */
const LEVERS = `
  CREATE TABLE faults AS SELECT interval '0' AS leap, false AS disk_full;
  CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql
    AS 'SELECT pg_catalog.clock_timestamp() + leap FROM faults';
  CREATE FUNCTION need_room() RETURNS trigger LANGUAGE plpgsql
    AS 'BEGIN IF (SELECT disk_full FROM faults) THEN RAISE disk_full; END IF; RETURN NULL; END';
  ALTER DATABASE postgres SET search_path = public, pg_catalog`;

/** `revline serve` in a process of its own, which reaches the database through a proxy of its own. */
class Node {
  proxy = new FaultyProxy();
  #child;

  constructor(data, sabotage) {
    Object.assign(this, { data, sabotage });
  }

  async create(database) {
    await this.proxy.start(database);
    this.url = `http://127.0.0.1:${await freePort()}`;
    this.client = createClient({ url: this.url, token: TOKEN });
    await this.start();
  }

  async start() {
    const preload = this.sabotage ? ['--import', new URL('sabotage.js', import.meta.url).href] : [];
    const args = [...preload, CLI, 'serve', '--data', this.data, '--port', new URL(this.url).port];
    const env = {
      REVLINE_STORE: this.proxy.url,
      REVLINE_KEY: KEY,
      REVLINE_ADMIN_TOKEN: TOKEN,
      SABOTAGE: this.sabotage,
    };
    const child = (this.#child = spawn(process.execPath, args, { env }));
    this.stderr = '';
    child.stderr.on('data', (chunk) => (this.stderr = (this.stderr + chunk).slice(-2000)));
    await Promise.race([once(child.stdout, 'data'), once(child, 'close')]);
    this.requireRunning();
  }

  requireRunning() {
    if (!this.#isRunning()) throw new Error(`A node ended by itself: ${this.stderr}`);
  }

  signal(name) {
    this.#child.kill(name);
  }

  /** At 0 every write to a file fails, as on a full disk, and no root is needed. */
  limitFileSize(bytes) {
    execFileSync('prlimit', [`--pid=${this.#child.pid}`, `--fsize=${bytes}:`]);
  }

  untilReadiness(wanted) {
    return until(async () => {
      const response = await fetch(`${this.url}/readyz`);
      const answer = await response.text();
      if (response.status !== wanted) throw new Error(`/readyz never became ${wanted}: ${answer} ${this.stderr}`);
    });
  }

  async kill() {
    if (!this.#isRunning()) return;
    this.signal('SIGKILL');
    await once(this.#child, 'exit');
  }

  #isRunning() {
    return this.#child?.exitCode === null && this.#child.signalCode === null;
  }
}

/** Three nodes and their PostgreSQL server, all on loopback and in scratch folders. */
export class Cluster {
  folder = mkdtempSync(join(tmpdir(), 'revline-faults-'));
  database = new PostgresCluster();

  constructor(sabotage) {
    this.nodes = [1, 2, 3].map((number) => new Node(join(this.folder, `node-${number}`), sabotage));
  }

  async create() {
    await this.database.create({ durable: true });
    await sql(this.database.url, LEVERS);
    const starts = await Promise.allSettled(this.nodes.map((node) => node.create(this.database.url)));
    for (const { reason } of starts) if (reason) throw reason;
    await sql(this.database.url, 'CREATE TRIGGER room AFTER INSERT ON revline_entries EXECUTE FUNCTION need_room()');
  }

  /** Runs a client command in the scratch folder. */
  revline(...args) {
    const env = { REVLINE_URL: this.nodes[0].url, REVLINE_TOKEN: TOKEN };
    return promisify(execFile)(process.execPath, [CLI, ...args], { cwd: this.folder, env });
  }

  async remove() {
    for (const node of this.nodes) {
      await node.kill();
      await node.proxy.close();
    }
    await this.database.remove();
    rmSync(this.folder, { recursive: true, force: true });
  }
}
